"""The bot that teaches itself.

Its `policy` is a softmax. An option's score is linear in the features, with a row of weights for each
option, plus an entry in a table for situations that keep coming up. `gradient` and `training` improve
it by self-play, as an actor-critic with lambda-returns, an entropy bonus and Adam.
"""
