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
    container: ${{ matrix.container }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        # `rid` is .NET's name for the system. The containers keep the need for glibc at 2.28,
        # which is also the least that the actions run on.
        include:
          - runner: ubuntu-24.04
            container: quay.io/pypa/manylinux_2_28_x86_64
            rid: linux-x64
            library: libpdfbound.so
          - runner: ubuntu-24.04-arm
            container: quay.io/pypa/manylinux_2_28_aarch64
            rid: linux-arm64
            library: libpdfbound.so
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
      - name: Rust and Python in the container
        if: matrix.container
        run: |
          curl --proto '=https' --tlsv1.2 --silent --show-error --fail https://sh.rustup.rs |
            sh -s -- -y --profile minimal --no-modify-path
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp311-cp311/bin >>"$GITHUB_PATH"
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v5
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
          # The container names its policy, and maturin fails if the wheel breaks it.
          maturin build --locked --release --manifest-path hosts/python/Cargo.toml --out dist \
            ${AUDITWHEEL_POLICY:+--compatibility "$AUDITWHEEL_POLICY"}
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
          global-json-file: hosts/dotnet/global.json
      - uses: actions/download-artifact@v4
        with:
          pattern: runtime-*
          path: runtimes
          merge-multiple: true
      # `dotnet` looks for global.json from its working directory, not from the project's.
      - working-directory: hosts/dotnet
        run: |
          dotnet pack Pdfbound "-p:PdfboundRuntimes=$GITHUB_WORKSPACE/runtimes" --output "$GITHUB_WORKSPACE/dist"
          dotnet pack Pdfbound.PdfPig --output "$GITHUB_WORKSPACE/dist"
      - uses: actions/upload-artifact@v4
        with:
          name: nuget
          path: dist/*.nupkg
          if-no-files-found: error
