"""Single values: numbers, text and pieces, and how each is held in a cell."""
