"""Read a TOML file into a `Design`, and report all its problems at once.

A `Project` is the folder that a design may read from. A `Source` is the file as typed, and gives each
problem its line. `overlay` lays a *variant* or `--set` over its tables. The `Scope` evaluates params and
components in order of dependence. Each analysis is then validated into one Spec for each *point* of its
*sweep*. The *catalogue* lists every figure and its axes, so that goals are checked before anything runs.
"""
