"""The bots. Each is a `Bot` (`interface`), whose compiled code is called by address and so compiles alone.

`simple` has random play and the designer's strategies. The `learner`, with its `network`, and `search`
need only the rules. `features` numbers what a seat can see, and `recall` keeps track of hidden pieces
from the events that the seat saw. Neither bot reads anything else. `worlds` makes up a position that
fits what a seat has seen.
"""
