"""The plain code of the operators and functions."""
