name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target: [test, test-argocd, test-flux, test-image, demo]
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # Building OLM and Argo CD takes about ten minutes.
      - uses: actions/cache@v5
        with:
          path: ~/.cache/operators-installer/tools
          key: tools-${{ matrix.target }}-${{ hashFiles('tests/cluster/tools/**') }}
      - name: Install a registry
        if: matrix.target == 'test'
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends docker-registry
      - name: Run the target
        if: matrix.target != 'test-image'
        run: make "$TARGET"
      - name: Run the target as root
        if: matrix.target == 'test-image'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends buildah
          make tools GROUPS=cluster
          sudo env CI=true XDG_CACHE_HOME="$HOME/.cache" make "$TARGET"
