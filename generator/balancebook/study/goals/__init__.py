"""Goals, and whether a design meets them.

A `Goal` is an expression over figures with a *band* (`min`, `max`) or a *trend* (`rising`, `falling`).
It is tested in every case, and its `Verdict` keeps the worst. An estimate meets or misses a target only
if its whole interval does, and is otherwise *inconclusive*.
"""
