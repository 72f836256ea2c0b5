"""The bots that need no hints: `learner` and `search`.

A `View` lists what a seat can see, as numbered *features*, and `recall` keeps track of hidden pieces from
the events that the seat saw. Neither bot reads anything else.

The learner's `policy` is a softmax. An option's score is linear in the features, with a *row* of weights
for each option, plus an entry in a table for situations that keep coming up. `gradient` and `training`
improve it by self-play, as an actor-critic with Adam. A `Brain` holds all that one learner has learned.

`search` is Monte Carlo tree search. Each simulation starts from a *determinisation*, a position made
up from what the seat has seen, and each node belongs to one seat's view of the game.
"""
