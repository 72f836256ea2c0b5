"""Collect instructions, and link them into rows of addresses."""
