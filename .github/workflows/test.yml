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
        # The steps that need no more than the runner has.
        steps: [quick, features, parsers released, base no-std package]
    steps:
      - uses: actions/checkout@v4
        with:
          # The released manual comes from the history.
          fetch-depth: 0
          persist-credentials: false
      # Other people's PDFs are not distributed, and under CI=true their absence fails the tests.
      - run: CI=false .ci/run ${{ matrix.steps }}
