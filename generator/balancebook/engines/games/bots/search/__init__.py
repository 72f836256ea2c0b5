"""The bot that looks ahead, by information set Monte Carlo tree search (ISMCTS).

Each simulation starts from a *determinisation*, a position made up from what the seat has seen, and each
node of the `tree` belongs to one seat's view of the game. The `root` shares simulations out by sequential
halving, and gives each option the same luck. One of the `evaluators` judges the positions that it meets.
"""
