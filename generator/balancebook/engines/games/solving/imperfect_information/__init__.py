"""Best play where pieces or rolls are hidden.

`tree` unfolds the graph into every history, and `sequence_form` solves that as a linear program.
"""
