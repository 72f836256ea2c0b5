"""List a game's positions as a `graph`.

`explorer` drives the compiled `expansion`, which drives the interpreter. `dice` counts the rolls that it
meets. `size` estimates beforehand whether a game will fit, and says why one does not.
"""
