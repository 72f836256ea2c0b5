# The default branch is published as `dev`, and a tag as that version and `latest`.
name: Publish
on: push

permissions: {}

env:
  BALANCEBOOK_SOURCE: "git+https://example.invalid/balancebook.git"

jobs:
  # Runs may overlap: a concurrency group would drop a waiting tag, and a rejected push is retried.
  publish:
    name: Add the version to gh-pages
    if: github.ref_type == 'tag' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push gh-pages
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: true # to push gh-pages
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install "$BALANCEBOOK_SOURCE"
      # Pull requests start from this cache. A release is computed afresh.
      - if: github.ref_type == 'branch'
        uses: actions/cache@v5
        with:
          path: .balancebook/cache
          key: balancebook-${{ github.sha }}
          restore-keys: balancebook-
      - if: github.ref_type == 'branch'
        run: balancebook publish dev --push
      - if: github.ref_type == 'tag'
        run: balancebook publish --push -- "$GITHUB_REF_NAME" latest

  # A push with the workflow's token starts no Pages build, so the branch is deployed here.
  deploy:
    name: Deploy gh-pages
    needs: publish
    runs-on: ubuntu-latest
    concurrency:
      group: pages
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    permissions:
      contents: read
      id-token: write # to prove where the deployment comes from
      pages: write # to deploy
    steps:
      - uses: actions/checkout@v7
        with:
          ref: gh-pages
          persist-credentials: false
      - uses: actions/upload-pages-artifact@v5
        with:
          path: .
      - id: pages
        uses: actions/deploy-pages@v5
