"""Compare two states of the designs, through their reports alone."""
