"""Which rows are data: `roles` and `totals` judge that, and `formula` evaluates `where` on them."""
