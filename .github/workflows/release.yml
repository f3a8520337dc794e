# Tests on each system, and builds a wheel and an archive for it, and robolog.html for all. For a tag, they go into a draft
# release, which a maintainer publishes by hand. docs/install.md has the steps.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST: "1.95"
  # The program then needs no Visual C++ runtime on the user's computer.
  CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUST" --profile minimal
      - run: cargo "+$RUST" test --locked

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUST }}
          target: ${{ matrix.target }}
          # On Linux this builds against an old C library, so that the program runs on old systems too.
          manylinux: auto
          args: --release --out wheels
      - name: Install it, and replay the samples
        run: python .ci/try_wheel.py wheels/*.whl
      - name: Put the same program in an archive
        env:
          NAME: robolog-${{ matrix.target }}
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir "$NAME" dist
          cp unpacked/*.data/scripts/robolog* "$NAME"
          chmod +x "$NAME"/robolog*
          cp -r README.md docs samples "$NAME"
          cp wheels/*.whl dist
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/$NAME.zip" "$NAME"
          else
            tar czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  page:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUST" --profile minimal
      - run: RUSTUP_TOOLCHAIN="$RUST" .ci/build-page
      - uses: actions/upload-artifact@v6
        with:
          name: page
          path: target/robolog.html
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: [test, build, page]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Make a draft release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if ! compgen -G "robolog_seo-${GITHUB_REF_NAME#v}-*.whl"; then
            echo "The tag $GITHUB_REF_NAME is not the version in Cargo.toml" >&2
            exit 1
          fi
          sha256sum robolog* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
