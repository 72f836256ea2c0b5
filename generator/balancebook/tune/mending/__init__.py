"""Bring one piece into line, by the smallest change to one of its numbers.

A *lever* is one of its numbers: a cell, or a number in its effect. Each trial trains learners, so `search` makes
few. `mends` does this for the pieces that a page names, and `goals` for `tune`.
"""
