"""Dots and Squares: the rules, the bots and the solver, compiled by numba."""
