"""Estimate a script's asks by playing many trials at once, on NumPy arrays.

A *batch* is a fixed number of trials. A *column* holds one value for each trial, exactly: as
numerators over a common denominator, or as codes into a table of values. A *pool column* holds one
pool for each trial. The *active* mask says which trials reach an expression: the others hold
arbitrary values, and must raise no error. A *tally* counts how often each value was seen.
"""
