"""Expressions that roll and deal: counted exactly, or simulated in batches."""
