"""Dots and Squares as a game for the arena."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from balancebook.core.value import OPEN_END
from balancebook.engines.arena.game import GameResults, LineUp
from balancebook.engines.jit.records import Vector, blank, blanks
from balancebook.engines.territory.packing import pack_rules, scale_of
from balancebook.engines.territory.records import BoardState, PackedRules, Position, TerritoryResult
from balancebook.engines.territory.rules import CAP_FOR_A_LINE, MOST_POINTS, Rules, TerritoryBot
from balancebook.engines.territory.simulation import play_games, working_memory


@dataclass(frozen=True)
class Territory:
    rules: Rules

    @property
    def seats(self) -> int:
        return self.rules.seats

    @property
    def score_scale(self) -> int:
        return scale_of(self.rules)

    @property
    def widest_margin(self) -> int:
        """A bound on the margin if points can compound, since a sample may miss rare huge margins."""
        repeating = [it for it in self.rules.power_ups if it.when == "held" or it.permanent]
        effects = [effect.does for power_up in repeating for effect in power_up.effects]
        compounds = self.rules.win_by == "points" and {"multiply", "divide"} & set(effects)
        return 3 * MOST_POINTS if compounds else OPEN_END

    def operations(self, line_ups: Sequence[LineUp]) -> int:
        rules = self.rules
        lines = moves = rules.most_lines
        if rules.puts_lines_back:
            moves = rules.move_cap or CAP_FOR_A_LINE * lines
        bots = [bot for line_up in line_ups for bot in line_up]
        scans = sum(rules.budget // 2 + 1 if bot == "search" else 1 for bot in bots)
        return moves * lines * scans // rules.seats

    def play(self, line_ups: Sequence[LineUp], seeds: NDArray[np.uint64]) -> GameResults:
        return self._play(line_ups, seeds, blank(BoardState), blanks(Position, 0))

    def record(
        self, line_up: LineUp, seed: np.uint64, most_positions: int
    ) -> tuple[BoardState, list[Position]]:
        """Play one deal, and return its board and its first positions."""
        board = blank(BoardState)
        history = blanks(Position, most_positions)
        results = self._play([line_up], np.array([seed]), board, history)
        return board, list(history[: results["lines"][0, 0] + 1])

    @cached_property
    def _packed(self) -> PackedRules:
        return pack_rules(self.rules)

    def _play(
        self,
        line_ups: Sequence[LineUp],
        seeds: Any,
        board: BoardState,
        history: Vector[Position],
    ) -> GameResults:
        bots = np.array(
            [[get_args(TerritoryBot).index(bot) for bot in it] for it in line_ups], np.int64
        )
        results = np.zeros((len(seeds), len(line_ups)), TerritoryResult.dtype)
        memory = working_memory(self._packed)
        play_games(self._packed, bots, seeds, results, history, board, blank(Position), *memory)
        return results
