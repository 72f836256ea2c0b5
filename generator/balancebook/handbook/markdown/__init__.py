"""Write Markdown in which a designer's text stays text.

A `Page` renders exhibits through the templates, and collects their downloads. Templates escape everything
that is not already `Markup`. `prose` rewrites a designer's notes, and `tables` writes a table and its CSV.
"""
