# Runs a pull request's own files, so it gets a read-only token. balance-comment.yml posts the result.
name: Balance
on: pull_request

permissions: {}

concurrency:
  group: balance-${{ github.ref }}
  cancel-in-progress: true

env:
  BALANCEBOOK_SOURCE: "."

defaults:
  run:
    working-directory: "."

jobs:
  review:
    name: Review the balance
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          lfs: true
          submodules: recursive
          persist-credentials: true # to fetch the base's files from LFS and submodules; it can only read
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -c "$GITHUB_WORKSPACE/constraints.txt" "$BALANCEBOOK_SOURCE"
      # This is machine code, so a pull request may use it and may never save it.
      - uses: actions/cache/restore@v5
        with:
          path: ~/.cache/balancebook/compiled
          key: compiled-${{ github.sha }}
          restore-keys: compiled-
      - uses: actions/cache/restore@v5
        with:
          path: ".balancebook/cache"
          key: balancebook-${{ github.sha }}
          restore-keys: balancebook-
      - run: balancebook review review/diff.md
      - uses: actions/upload-artifact@v7
        with:
          name: balance-diff
          path: "review/diff.md"
          overwrite: true
          retention-days: 14
      - run: balancebook build --offline
      - uses: actions/upload-artifact@v7
        with:
          name: handbook
          path: "build"
          overwrite: true
          retention-days: 14
      - run: balancebook check
      # `check` fails when a goal is missed, which is when the next push most needs these results.
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: ".balancebook/cache"
          key: balancebook-${{ github.sha }}
