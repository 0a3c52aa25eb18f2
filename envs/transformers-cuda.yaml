channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch=2.5.*=cuda*
  - protobuf
  - sacremoses
  - sentencepiece=0.2
  - transformers=4.57
  - backports.zstd=1
  - pytest=9
