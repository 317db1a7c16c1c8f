name: fuzz

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        engine: [own, miniz]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # A cache cannot be overwritten, so each run saves under a new key and restores the newest.
      - uses: actions/cache/restore@v4
        with:
          path: fuzz/corpus
          key: fuzz-corpus-${{ matrix.engine }}-${{ github.run_id }}
          restore-keys: fuzz-corpus-${{ matrix.engine }}-
      - run: fuzz/run 720
        env:
          FUZZ_FEATURES: ${{ matrix.engine == 'miniz' && 'pdfbound-testkit/miniz' || '' }}
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: fuzz/corpus
          key: fuzz-corpus-${{ matrix.engine }}-${{ github.run_id }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings-${{ matrix.engine }}
          path: fuzz/artifacts

  # The embeddings in lopdf and pdf-rs.
  embeddings:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache/restore@v4
        with:
          path: tests/parsers/fuzz/corpus
          key: fuzz-corpus-embeddings-${{ github.run_id }}
          restore-keys: fuzz-corpus-embeddings-
      - run: tests/parsers/fuzz/run 3600
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: tests/parsers/fuzz/corpus
          key: fuzz-corpus-embeddings-${{ github.run_id }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings-embeddings
          path: tests/parsers/fuzz/artifacts
