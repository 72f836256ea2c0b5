"""Compare logs of real plays with what the design predicts.

`log` reads each row as a `Play`: an outcome, in one case of a figure. `evidence` groups the plays by case,
and by the published version that they name. `core.stats.goodness_of_fit` tests the gap against luck.
"""
