"""What one cell may hold: a number in any format, a mark, a blank, or escaped text."""
