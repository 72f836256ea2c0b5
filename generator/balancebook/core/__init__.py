"""What every other layer shares: numbers, figures, reports, errors, wording and statistics.

A `Value` is one number with its *method*: exact (a fraction), numeric (a float) or simulated (an
estimate). A `Figure` is a named table of *cells*, each a Value or a Distribution, with one cell for
each combination of *labels* on its *axes*. A `Report` is all that an analysis returns: figures, an
answer, *findings* for the designer to notice, and *exhibits*, which are its charts and tables.

Bad input raises `DesignError`, which holds `Problem`s. A problem's *key* is its path in the TOML.
Each caller adds its own part of the key as the error passes up, and the design's source adds the line.
"""
