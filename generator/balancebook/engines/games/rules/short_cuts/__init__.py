"""Find what the solver need not keep: most of a roll, and scores that are only added to."""
