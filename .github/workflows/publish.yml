# The default branch is published as `dev`, and a tag as that version. Running it again is always safe.
# Anyone can read what it publishes, even from a private repository: see `publish_designs` in mkdocs.yml.
name: Publish
on: [push, workflow_dispatch]

permissions: {}

env:
  BALANCEBOOK_SOURCE: "."

defaults:
  run:
    working-directory: "."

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
          fetch-depth: 0 # to tell whether a newer commit is already published
          lfs: true
          submodules: recursive
          persist-credentials: true # to push gh-pages
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -c "$GITHUB_WORKSPACE/constraints.txt" "$BALANCEBOOK_SOURCE"
      # Pull requests start from these caches, and cannot write to them. A release's results are computed afresh.
      - uses: actions/cache@v5 # zizmor: ignore[cache-poisoning]
        with:
          path: ~/.cache/balancebook/compiled
          key: compiled-${{ github.sha }}
          restore-keys: compiled-
      - if: github.ref_type == 'branch'
        uses: actions/cache@v5
        with:
          path: ".balancebook/cache"
          key: balancebook-${{ github.sha }}
          restore-keys: balancebook-
      - if: github.ref_type == 'branch'
        run: balancebook publish dev --push
      - if: github.ref_type == 'tag'
        run: balancebook publish --push -- "$GITHUB_REF_NAME"

  # A push with the workflow's token starts no Pages build, so the branch is deployed here.
  deploy:
    name: Deploy gh-pages
    needs: publish
    # By hand, it also serves what was published from a laptop while the default branch is broken.
    if: ${{ !cancelled() && (needs.publish.result == 'success' || github.event_name == 'workflow_dispatch') }}
    runs-on: ubuntu-latest
    concurrency:
      group: pages
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    permissions:
      contents: write # to make a commit that names this attempt
      id-token: write # to prove where the deployment comes from
      pages: write # to deploy
    defaults:
      run:
        working-directory: .
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -c "$GITHUB_WORKSPACE/constraints.txt" "$BALANCEBOOK_SOURCE"
      - uses: actions/checkout@v7
        with:
          ref: gh-pages
          path: gh-pages
          persist-credentials: false
      - id: upload
        uses: actions/upload-pages-artifact@v5
        with:
          name: github-pages-${{ github.run_attempt }}
          path: gh-pages
      - id: pages
        run: balancebook deploy gh-pages "$ARTIFACT"
        env:
          ARTIFACT: ${{ steps.upload.outputs.artifact_id }}
          GITHUB_TOKEN: ${{ github.token }}
