"""Versions on a branch, comments on a pull request, and a new designer's repository."""
