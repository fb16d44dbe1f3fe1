name: banditlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  # conda-forge has no builds of the libraries for this Python, so pip takes them from pyproject.toml.
  - pip:
      - -e .
