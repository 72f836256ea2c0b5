"""The inner tables of a `territory` analysis, as a designer writes them."""
