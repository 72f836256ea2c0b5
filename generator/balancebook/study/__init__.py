"""Load a design, expand its variants and sweeps, run it, and judge its goals."""
