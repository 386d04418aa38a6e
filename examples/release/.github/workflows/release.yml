# Spreads wheel.lua over runners, one for each wheel, and gathers the wheels into a release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

# Options come from the environment, so every job sees the same recipe.
env:
  VERSION: ${{ github.ref_type == 'tag' && github.ref_name || 'v0.0.0' }}
  PYTHONS: "3.12 3.13"
  # A repository variable: the URL of a pkgrun wheel, or anything else that pip installs.
  PKGRUN: ${{ vars.PKGRUN }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      steps: ${{ steps.list.outputs.steps }}
    steps:
      - uses: actions/checkout@v4
      - run: pipx install "$PKGRUN"
      - id: list
        shell: bash
        run: |
          steps=$(pkgrun wheel.lua --list --json | jq -c '[.steps[].name | select(startswith("test-"))]')
          echo "steps=$steps" >> "$GITHUB_OUTPUT"

  core:
    runs-on: ubuntu-latest
    container: quay.io/pypa/manylinux_2_28_x86_64
    steps:
      - uses: actions/checkout@v4
      - run: |
          /opt/python/cp312-cp312/bin/python -m venv /opt/pkgrun
          /opt/pkgrun/bin/pip install "$PKGRUN"
          echo /opt/pkgrun/bin >> "$GITHUB_PATH"
      - run: pkgrun wheel.lua core --cache shared-cache --cache-write
      - uses: actions/upload-artifact@v4
        with:
          name: shared-cache
          path: shared-cache

  build:
    needs: [plan, core]
    runs-on: ubuntu-latest
    container: quay.io/pypa/manylinux_2_28_x86_64
    strategy:
      fail-fast: false
      matrix:
        step: ${{ fromJSON(needs.plan.outputs.steps) }}
    env:
      STEP: ${{ matrix.step }}
    steps:
      - uses: actions/checkout@v4
      - run: |
          /opt/python/cp312-cp312/bin/python -m venv /opt/pkgrun
          /opt/pkgrun/bin/pip install "$PKGRUN"
          echo /opt/pkgrun/bin >> "$GITHUB_PATH"
      - uses: actions/download-artifact@v4
        with:
          name: shared-cache
          path: shared-cache
      - run: pkgrun wheel.lua "$STEP" --cache shared-cache
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.step }}
          path: dist/*.whl
          if-no-files-found: error

  gather:
    needs: build
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      contents: read
      id-token: write # for trusted publishing
    env:
      PREBUILT: "1"
    steps:
      - uses: actions/checkout@v4
      - run: pipx install "$PKGRUN" && pipx install uv
      - uses: actions/download-artifact@v4
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist
      - run: pkgrun wheel.lua index
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
      - if: github.ref_type == 'tag'
        run: pkgrun wheel.lua publish
