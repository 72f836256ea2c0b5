"""A design's files as they were typed, before any expression is worked out.

A `Project` is the folder that a design may read from. A `DesignFile` is the TOML, and gives each problem
its line. `overlay` lays a *variant* or `--set` over its tables. `tables` are the models of those tables
that belong to no kind, and `schema` describes them all for editors.
"""
