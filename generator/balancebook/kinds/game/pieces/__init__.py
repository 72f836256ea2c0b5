"""What is out of line among a game's pieces, spaces and roles.

Pieces that come to players by one way are a *family*. A piece's *like* are those of its family that are nearest
in cost. `outliers` sets each against its like, `judgement` says which are named, and `table` shows them all.
"""
