"""Best play where nothing is secret but the choices of a `together`.

`values` works backward, one strongly connected *component* at a time, with a matrix at each `together`.
`policy` then chooses between equal options, with the help of `stalling` and `against_random`.
"""
