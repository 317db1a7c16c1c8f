name: test

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        # The steps that need no conda-forge.
        steps: [quick, features, parsers released, base no-std package, c, python, dotnet, wasm]
    steps:
      - uses: actions/checkout@v4
        with:
          # The released manual comes from the history.
          fetch-depth: 0
          persist-credentials: false
      - if: matrix.steps == 'c' || matrix.steps == 'python'
        uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: matrix.steps == 'dotnet'
        uses: actions/setup-dotnet@v4
        with:
          global-json-file: hosts/dotnet/global.json
        env:
          # The tests also build outside the checkout, where `dotnet` takes the newest SDK that it has.
          # In a folder of its own it has only this one.
          DOTNET_INSTALL_DIR: ${{ runner.temp }}/dotnet
      - if: matrix.steps == 'dotnet'
        run: test "$(dotnet --version)" = "$(cd hosts/dotnet && dotnet --version)"
      - if: matrix.steps == 'wasm'
        uses: actions/setup-node@v4
        with:
          node-version: 22
      # Other people's PDFs are not distributed. Their tests are skipped, where under CI=true they fail.
      - run: CI=false .ci/run ${{ matrix.steps }}
        env:
          # Ubuntu's package of Chromium is a snap.
          CHROMIUM: /usr/bin/google-chrome
