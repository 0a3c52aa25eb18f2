channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch=2.10.*=cpu*
  - protobuf
  - sacremoses
  - sentencepiece=0.2
  - transformers=5.17
  - backports.zstd=1
  - boltons=26
  - portalocker=3
  - pydantic=2
  - pytest=9
