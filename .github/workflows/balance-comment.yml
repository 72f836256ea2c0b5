# A fork's pull request cannot comment, so this posts the text that it saved. It checks out only the
# default branch, and runs nothing from the pull request.
name: Balance comment
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Balance]
    types: [completed]

permissions: {}

concurrency:
  group: comment-${{ github.event.workflow_run.head_repository.full_name }}-${{ github.event.workflow_run.head_branch }}

env:
  BALANCEBOOK_SOURCE: "."

jobs:
  comment:
    name: Post the diff
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    permissions:
      actions: read # to download the saved diff
      contents: read
      pull-requests: write # to comment
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -c "$GITHUB_WORKSPACE/constraints.txt" "$BALANCEBOOK_SOURCE"
      - uses: actions/download-artifact@v8
        continue-on-error: true # a run that failed early saved no diff
        with:
          name: balance-diff
          path: ${{ runner.temp }}/review
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: balancebook comment --may-be-missing "$RUNNER_TEMP/review/diff.md"
        env:
          GITHUB_TOKEN: ${{ github.token }}
