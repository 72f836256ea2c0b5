"""Balancebook turns game designs into a balance handbook."""

__version__ = "0.1.0"
