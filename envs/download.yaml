channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - huggingface_hub=0.36
  - requests=2
  - babel=2
  - lxml=6
  - backports.zstd=1
  - boltons=26
  - chardet=7
  - portalocker=3
  - pydantic=2
  - tenacity=9
  - xopen=2.1
  - pytest=9
  - pip
  - pip:
      - mtdata==0.5.1
