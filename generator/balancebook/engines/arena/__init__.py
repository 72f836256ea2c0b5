"""Play bots against each other in any game, and estimate the results with their intervals.

A game takes part by implementing `Game`. A *line-up* names the bot in each seat. A *deal* is one
seed, which fixes everything that is random in the set-up, such as the board. `Arena` plays line-ups
on numbered deals, and deal n is the same in every match of one analysis. Games on one deal are not
independent, so intervals count deals.

A `League` plays each bot against itself and against every other. A *rotation* puts one bot in each
seat in turn on the same deal, which cancels the seats' advantages. An `Experiment` measures one set
of rules, and two experiments on the same deals are *paired*, so that their difference has little noise.
"""
