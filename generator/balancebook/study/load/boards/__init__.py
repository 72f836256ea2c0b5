"""Read the components that are boards.

`keys` checks what goes together. `drawn` gives the spaces of a grid, and `outlines` its corners and
edges. `linked` reads the links of a map that is listed. `atlas` puts the boards together, and says
what it made of each.
"""
