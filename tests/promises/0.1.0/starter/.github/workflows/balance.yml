# Runs a pull request's own files, so it gets a read-only token. balance-comment.yml posts the result.
name: Balance
on: pull_request

permissions: {}

concurrency:
  group: balance-${{ github.ref }}
  cancel-in-progress: true

env:
  BALANCEBOOK_SOURCE: "git+https://example.invalid/balancebook.git"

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
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install "$BALANCEBOOK_SOURCE"
      - uses: actions/cache@v5
        with:
          path: .balancebook/cache
          key: balancebook-${{ github.sha }}
          restore-keys: balancebook-
      - run: balancebook review review/diff.md
      - uses: actions/upload-artifact@v7
        with:
          name: balance-diff
          path: review/diff.md
      - run: balancebook build --offline
      - uses: actions/upload-artifact@v7
        with:
          name: handbook
          path: build
      - run: balancebook check
