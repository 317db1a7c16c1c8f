# Builds what a release hands out, as artifacts of the run. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  native:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        # `rid` is .NET's name for the system. The oldest Ubuntu keeps the need for glibc low.
        include:
          - { runner: ubuntu-22.04, rid: linux-x64, library: libpdfbound.so }
          - { runner: ubuntu-22.04-arm, rid: linux-arm64, library: libpdfbound.so }
          - { runner: macos-15-intel, rid: osx-x64, library: libpdfbound.dylib }
          - { runner: macos-15, rid: osx-arm64, library: libpdfbound.dylib }
          - { runner: windows-2022, rid: win-x64, library: pdfbound.dll, suffix: .exe }
    env:
      RID: ${{ matrix.rid }}
      LIBRARY: ${{ matrix.library }}
      PROGRAM: pdfbound${{ matrix.suffix }}
      # Users then need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: The command line
        run: |
          cargo build --locked --release --package pdfbound-cli
          "target/release/$PROGRAM" check fixtures/pdfs/good-small.pdf
          mkdir -p "dist/pdfbound-$RID"
          cp "target/release/$PROGRAM" README.md LICENSE-* "dist/pdfbound-$RID"
          tar -czf "dist/pdfbound-$RID.tar.gz" -C dist "pdfbound-$RID"
      - name: The wheel
        run: |
          python -m pip install maturin==1.16.0
          maturin build --locked --release --manifest-path hosts/python/Cargo.toml --out dist
          python -m pip install dist/*.whl
          python -c 'import pdfbound; assert pdfbound.check("fixtures/pdfs/good-small.pdf").ok'
      - name: The library for .NET
        run: |
          cargo build --locked --release --package pdfbound-c
          mkdir -p "runtimes/$RID/native"
          cp "target/release/$LIBRARY" "runtimes/$RID/native"
      - uses: actions/upload-artifact@v4
        with:
          name: command-line-${{ matrix.rid }}
          path: dist/*.tar.gz
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.rid }}
          path: dist/*.whl
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: runtime-${{ matrix.rid }}
          path: runtimes
          if-no-files-found: error

  # WebAssembly is the same on every system.
  npm:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm pack
        working-directory: hosts/wasm
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: hosts/wasm/*.tgz
          if-no-files-found: error

  nuget:
    needs: native
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 8.0.x
      - uses: actions/download-artifact@v4
        with:
          pattern: runtime-*
          path: runtimes
          merge-multiple: true
      - run: |
          dotnet pack hosts/dotnet/Pdfbound "-p:PdfboundRuntimes=$PWD/runtimes" --output dist
          dotnet pack hosts/dotnet/Pdfbound.PdfPig --output dist
      - uses: actions/upload-artifact@v4
        with:
          name: nuget
          path: dist/*.nupkg
          if-no-files-found: error
