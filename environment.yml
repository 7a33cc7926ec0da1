# conda env create -f environment.yml, from the root of a clone.
name: shda
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[cluster]
