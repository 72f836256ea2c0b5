"""What a page says: each module turns part of a study into answers and exhibits.

`game_page` lays out one game as *parts*, each a question with its answer. The other modules make the parts
that no single report holds: sweeps, variants, playtests, the sliders of `what_if`, and the page of changes.
"""
