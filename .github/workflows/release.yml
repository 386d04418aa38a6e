# Releases pkgrun when a tag such as v0.2.0 is pushed. Started by hand, it does all but the last job.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:13 # whose mirror has the sources of the libraries
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag is the version, and the changelog has it
        if: github.ref_type == 'tag'
        run: |
          grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" pyproject.toml
          grep -qxF "## ${GITHUB_REF_NAME#v}" CHANGELOG.md
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$PWD" && make setup test-cross dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          if-no-files-found: error

  # `make dist` has tried each program under emulation. This installs it as users will, on the real processors.
  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - uses: ./
        with:
          from: file://${{ github.workspace }}/dist
      - run: tools/setup.sh demo && pkgrun examples/hello/wheel.lua
      - name: The musl wheel, in Alpine
        run: >-
          docker run --rm --volume "$PWD/dist:/dist:ro" python:3-alpine
          sh -ec 'pip install --no-index --find-links /dist pkgrun; pkgrun check --strict /dist/*.whl'

  publish:
    if: github.event_name == 'push'
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          awk -v heading="## ${GITHUB_REF_NAME#v}" '/^## / { inside = $0 == heading; next } inside' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" --verify-tag --title "pkgrun ${GITHUB_REF_NAME#v}" --notes-file notes.md dist/*
