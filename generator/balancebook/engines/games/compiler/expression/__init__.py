"""Compile an expression."""
