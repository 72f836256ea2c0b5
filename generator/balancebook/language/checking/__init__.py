"""Check an expression's names, calls and types before anything is evaluated."""
