"""A game in a player's words.

A `Vocabulary` is what the names in the rules, and the design's labels, say of each number, pile and
choice. With it a `Storyteller` turns the events that one seat saw into a line for each move.
`paraphrase` words the rules themselves, for a design that has no card text or `how_to_play`.
"""
