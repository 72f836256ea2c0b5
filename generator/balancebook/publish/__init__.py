"""Versions on a branch, comments on a pull request, and a new designer's repository.

`versions` builds the handbook with its snapshot of figures, and `branch` adds it to `gh-pages` through mike.
A *release* is never overwritten, a *moving* version such as `dev` may be, and an *alias* such as `latest`
is a copy. `github` keeps one comment on a pull request, and `scaffold` writes the files of `starter/`.
"""
