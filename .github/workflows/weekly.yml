name: Other versions and platforms

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.script }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        script: [arm, newest, oldest, sanitize, threads]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - if: matrix.script == 'sanitize'
        run: python dev.py test tests/test_package.py
      - run: .ci/${{ matrix.script }}
