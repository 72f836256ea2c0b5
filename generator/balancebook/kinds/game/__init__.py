"""A whole game, with players who decide.

`spec` and `setup` turn the keys into a definition, which `engines.games` compiles. `results` gets each
figure from the solver where it can, and otherwise from simulation. `best_play` shows what the solver
found, `pieces` what is out of line, and `sections` the rest.
"""

from balancebook.kinds.game.spec import GameSpec
from balancebook.kinds.kind import Kind, lazy_analyse, lazy_follow_up

KIND = Kind(
    "game",
    GameSpec,
    lazy_analyse(f"{__name__}.analysis"),
    is_slow_to_start=True,
    has_sections_in_a_sweep=True,
    follow_up=lazy_follow_up(f"{__name__}.analysis"),
)
