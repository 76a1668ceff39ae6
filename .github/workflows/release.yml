name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # What needs no compiled package beyond scikit-learn's, so that it installs on every platform.
  TEST_PACKAGES: hypothesis matplotlib mpmath pandas pytest scikit-learn
  TESTS: tests/test_reference.py tests/test_invariance.py tests/test_published.py

jobs:
  wheel:
    name: ${{ matrix.target }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # The first wheel serves every Python with a GIL.
        python: ["3.13", "3.14t"]
        target:
          - x86_64-unknown-linux-gnu
          - aarch64-unknown-linux-gnu
          - x86_64-apple-darwin
          - aarch64-apple-darwin
          - x86_64-pc-windows-msvc
          - aarch64-pc-windows-msvc
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { runner: windows-11-arm, target: aarch64-pc-windows-msvc }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --out dist --interpreter ${{ matrix.python }}
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl ${{ env.TEST_PACKAGES }}
          python -m pytest ${{ env.TESTS }}
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.target }}-${{ matrix.python }}
          path: dist

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - name: Test the source archive
        run: |
          python -m pip install dist/*.tar.gz ${{ env.TEST_PACKAGES }}
          python -m pytest ${{ env.TESTS }}
      - uses: actions/upload-artifact@v7
        with:
          name: source
          path: dist
