"""A bag dealt into containers that two sides divide."""
