"""One module for each family of file. Each gives `Grid`s, and knows nothing of headings.

`workbooks` reads values with calamine. `survey` finds what calamine does not report.
"""
