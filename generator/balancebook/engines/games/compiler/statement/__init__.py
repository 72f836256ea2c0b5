"""Compile a statement."""
