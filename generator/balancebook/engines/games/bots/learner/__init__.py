"""The bot that teaches itself.

It finds the `afterstates` of a choice's options, and its `network` gives each a `rating`. It takes the
best, or mixes by a softmax and in `mixing` by its average strategy. `training` is by self-play, with the
TD(lambda) of Sutton and Tesauro: `experience` makes the targets. `bans` are for playing without an option.
`storing` keeps a learner in a form that suits an edited game too, and `export` is for the browser.
"""
