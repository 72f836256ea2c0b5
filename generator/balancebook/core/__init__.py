"""Numbers, expressions, figures, reports and errors: what every other layer shares."""
