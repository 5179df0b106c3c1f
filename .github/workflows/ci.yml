name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      # The default Linux build of torch brings gigabytes of CUDA. `make test` keeps the one that it finds.
      - name: Install a CPU build of torch
        run: |
          make .venv/base
          pipx run uv pip install --python .venv/bin/python --torch-backend cpu "$(sed -n 's/^TORCH ?= //p' Makefile)"
      - run: .ci/run

  base-install:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: pip install .
      - run: opinex extract examples/invented-reviews.csv -o triplets.xlsx
      - run: opinex report examples/invented-reviews.csv -o report.html
      - run: pip install httpx hypothesis playwright pytest
      - run: pytest tests/test_extract_command.py tests/test_lost_work.py tests/test_reading.py tests/test_text.py
