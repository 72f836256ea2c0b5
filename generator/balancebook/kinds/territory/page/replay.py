"""One game, recorded for the reader to step through."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from balancebook.core import words
from balancebook.core.report import Marker, Replay, ReplayCell, ReplayStep, Section
from balancebook.engines.arena.game import CAPPED, DRAW
from balancebook.engines.territory.packing import scale_of
from balancebook.engines.territory.records import HIDDEN, NOBODY, NOTHING, BoardState, Position
from balancebook.engines.territory.rules import EFFECTS
from balancebook.kinds.territory.keys.markers import markers_for
from balancebook.kinds.territory.page.looks import PLAIN_GROUND, ground_of, icon_of
from balancebook.kinds.territory.results import Results
from balancebook.kinds.territory.wording import effect_in_words, power_up_in_words, title_of

_CANDIDATES = 20
_MOST_STEPS = 1_000


def sample_game(results: Results) -> Section:
    """Of the first few games, the one that finishes and shows the most power-ups."""
    rules = results.rules
    bot = results.spec.rivals[0]
    games = results.experiments.design.self_play[:_CANDIDATES]
    variety = (games["first_holder"][:, : len(rules.power_ups)] != NOBODY).sum(1)
    number = int(np.argmax(np.where(games["winner"] == CAPPED, variety - 100, variety)))
    (seed,) = results.arena.seeds(slice(number, number + 1))
    board, history = results.game.record([bot] * rules.seats, seed, _MOST_STEPS + 1)
    narrator = _ReplayWriter(results, board)
    winner = int(games["winner"][number])
    lines = words.counted(int(games["lines"][number]), "line")
    endings = {DRAW: "it is a draw", CAPPED: "it is stopped at the move cap"}
    ending = endings.get(winner) or f"{narrator.players[winner].name} wins"
    answer = f"With {bot} bots in every seat, {ending} after {lines}."
    if len(history) <= games["lines"][number]:
        answer += f" The first {_MOST_STEPS:,} are shown."
    steps = tuple(
        narrator.step(history[max(n - 1, 0)], position) for n, position in enumerate(history)
    )
    if len(history) > games["lines"][number]:
        steps = (
            *steps[:-1],
            replace(steps[-1], caption=f"{steps[-1].caption} {words.capital(ending)}."),
        )
    replay = Replay(
        answer, tuple(narrator.spaces()), narrator.players, tuple(narrator.key()), steps
    )
    return Section("sample", "What does a game look like?", answer, (replay,))


class _ReplayWriter:
    def __init__(self, results: Results, board: BoardState) -> None:
        self.results = results
        self.rules = results.rules
        self.board = board
        self.players = markers_for(results.spec.markers, results.spec.seats)
        self.squares = np.flatnonzero(board.terrain[: board.squares] != NOTHING).tolist()
        self.icons = [icon_of(results.spec, it) for it in self.rules.power_ups]

    def spaces(self) -> Iterator[ReplayCell]:
        for square in self.squares:
            terrain = int(self.board.terrain[square])
            text = words.label(self.rules.worth(terrain)) if self.rules.terrains else ""
            yield ReplayCell(
                *divmod(square, int(self.board.columns)),
                ground_of(self.results.spec, terrain),
                text,
            )

    def key(self) -> Iterator[Marker]:
        present = {int(self.board.terrain[square]) for square in self.squares}
        for n, terrain in enumerate(self.rules.terrains if self.results.spec.terrain else ()):
            if n in present:
                yield Marker(
                    terrain.name, ground_of(self.results.spec, n), words.label(self.rules.worth(n))
                )
        for power_up, icon in zip(self.rules.power_ups, self.icons, strict=True):
            yield Marker(
                f"{title_of(power_up.name)}: {words.lower_first(power_up_in_words(power_up))}",
                PLAIN_GROUND,
                icon,
            )

    def step(self, before: Position, position: Position) -> ReplayStep:
        is_start = not position.moves
        scale = scale_of(self.rules)
        lines = np.flatnonzero(before.drawn_by[:] != position.drawn_by[:]).tolist()
        spaces = list(enumerate(self.squares))
        return ReplayStep(
            self._opening(position) if is_start else self._caption(before, position),
            tuple(
                words.amount(Fraction(n, scale))
                for n in position.score[: self.rules.seats].tolist()
            ),
            tuple((*self._place(line), int(position.drawn_by[line])) for line in lines),
            tuple(
                (n, int(position.owner[s]))
                for n, s in spaces
                if before.owner[s] != position.owner[s]
            ),
            tuple(
                (n, *self._icon(position, square))
                for n, square in spaces
                if self._icon(position, square)
                != (("", False) if is_start else self._icon(before, square))
            ),
        )

    def _place(self, line: int) -> tuple[int, int, bool]:
        columns = int(self.board.columns)
        across = int(self.board.squares) + columns
        return (
            (*divmod(line, columns), True)
            if line < across
            else (*divmod(line - across, columns + 1), False)
        )

    def _icon(self, position: Position, square: int) -> tuple[str, bool]:
        power_up = position.power[square]
        return (
            ("", False)
            if power_up == NOTHING
            else (self.icons[power_up], bool(position.state[square] == HIDDEN))
        )

    def _opening(self, position: Position) -> str:
        has_hidden = any(self._icon(position, square)[1] for square in self.squares)
        hidden = " The players cannot see a power-up in a dashed ring." if has_hidden else ""
        return f"The board is set, and {self.players[0].name} draws first.{hidden}"

    def _caption(self, before: Position, position: Position) -> str:
        mover = self.players[before.mover].name
        captures = position.turns == before.turns and (position.extra[:] >= before.extra[:]).all()
        sentences = [
            f"Line {position.moves}: {mover} {'captures' if captures else 'draws a line'}."
        ]
        for event in range(position.events):
            number, effect = divmod(int(position.event_effect[event]), EFFECTS)
            power_up = self.rules.power_ups[number]
            holder = self.players[position.event_holder[event]]
            does = effect_in_words(power_up.effects[effect]).replace("its capturer", holder.name)
            sentences.append(f"{title_of(power_up.name)} ({holder.name}) {does}.")
        return " ".join(sentences)
