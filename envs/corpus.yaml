channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - fasttext=0.9.2
  - numpy=2
  - polars=1.44
  - sentencepiece=0.2.1
  - backports.zstd=1
  - boltons=26
  - chardet=7
  - portalocker=3
  - pydantic=2
  - xopen=2.1
  - pytest=9
