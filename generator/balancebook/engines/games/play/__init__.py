"""Play games between bots and people.

A `Seating` puts a bot in each seat, and a `Driver` plays its games, through the compiled loop in
`driver`. A `Match` plays one game, a choice at a time, and `narration` puts its events into words.
"""
