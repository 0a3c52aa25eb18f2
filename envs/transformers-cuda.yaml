channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch=*=cuda* # below 2.6, transformers loads only safetensors
  - protobuf
  - sacremoses
  - sentencepiece=0.2
  - transformers=4.57
  - backports.zstd=1
  - pytest=9
