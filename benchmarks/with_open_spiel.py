"""OpenSpiel's C++ rollouts and search, with no Python in the loop."""

import pyspiel

from benchmarks.timing import best_time


def _one_move(game: pyspiel.Game, rollouts: int, simulations: int) -> float:
    def move() -> None:
        evaluator = pyspiel.RandomRolloutEvaluator(rollouts, 0)
        pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 1_000, False, 0, False).step(
            game.new_initial_state()
        )

    return best_time(move, 3)[0]


def seconds_for_a_rollout(name: str, rollouts: int) -> float:
    """A search of one simulation does nothing but play random games from the start."""
    return _one_move(pyspiel.load_game(name), rollouts, 1) / rollouts


def seconds_for_a_simulation(name: str, simulations: int) -> float:
    return _one_move(pyspiel.load_game(name), 1, simulations) / simulations
