"""The bot that looks ahead, by information set Monte Carlo tree search (ISMCTS), choosing by PUCT.

Each simulation starts from a *determinisation*, a position made up from what the seat has seen, and each
node of the `tree` belongs to one seat's view of the game. One of the `evaluators` judges its leaves.
"""
