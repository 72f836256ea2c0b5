"""The expression language. Text is parsed here and never reaches Python's `eval`."""
