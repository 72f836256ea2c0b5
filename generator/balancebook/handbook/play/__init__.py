"""The pages on which a game is played.

`pages` writes one for each analysis whose report has a `Playable`. `js/` holds the script, as ES modules:
`game/` and `territory/` are twins of the Python engines, each with its drawing kept apart from its
rules, and `page/` has the seats, the link and the results. `script` joins the modules into one file.

A *play* is a seed, the players and their moves. A link holds one, with a digest of its rules.
"""
