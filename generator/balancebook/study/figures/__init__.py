"""Expressions that read figures, as in goals, notes and `eval`.

A *reference* is a part such as `chests.win(side='Pirates').mean`. `references` checks it before anything
has run, and `evaluator` gives its value afterward. An axis that a reference does not name is *free*, and
a *case* is one label for each free axis. A result is only as exact as the least exact figure in it.
"""
