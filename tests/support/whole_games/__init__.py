"""Games to test with, and the plain interpreter that ours is checked against."""
