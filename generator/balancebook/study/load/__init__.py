"""Read a design file into a `Design`, and report all its problems at once.

`components` reads the pieces, and `playtests` the logs. Each analysis is validated into one Spec for each
*point* of its *sweep*. The *catalogue* lists every figure and its axes, so that goals are checked before
anything runs.
"""
