# GitHub's own actions are trusted by their version tag. Any other must be pinned to a commit.
rules:
  unpinned-uses:
    config:
      policies:
        "actions/*": ref-pin
        "*": hash-pin
