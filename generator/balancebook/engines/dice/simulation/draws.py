"""Roll and deal for every trial of a batch at once."""

from collections.abc import Callable
from copy import copy

import numpy as np

from balancebook.core import limits
from balancebook.engines.arrays import Array
from balancebook.engines.dice.resolved import faces_of, too_few
from balancebook.engines.dice.simulation import columns, pool_columns
from balancebook.engines.dice.simulation.columns import (
    Active,
    CodedColumn,
    PieceTable,
    ScalarColumn,
    reshaped,
)
from balancebook.engines.dice.simulation.pool_columns import Batched, PoolColumn
from balancebook.engines.dice.trial import Trial
from balancebook.language.objects import Object, Pool
from balancebook.language.operations import arithmetic

DECK = 100_000
_LISTED_FACES = 1 << 16
# Gives the results of so many goes at a trial.
TrialSampler = Callable[[Trial, int], CodedColumn]


def _filled(sizes: Array) -> Array:
    return np.arange(np.max(sizes, initial=0))[:, None] < np.atleast_1d(sizes)


def _faces(rng: np.random.Generator, die: Pool, shape: tuple[int, int]) -> Array:
    copies = [count for _, count in die.runs]
    if die.size > _LISTED_FACES:
        running = np.cumsum([count / die.size for count in copies])
        return np.searchsorted(running, rng.random(shape) * running[-1], side="right")
    faces = rng.integers(0, die.size, shape, np.uint16)
    return faces if set(copies) == {1} else np.repeat(np.arange(len(copies)), copies).take(faces)


def roll(
    rng: np.random.Generator, component: Batched, sizes: Array, active: Active, play: TrialSampler
) -> PoolColumn:
    present = _filled(sizes)
    shape = len(present), len(active)
    if isinstance(component, PoolColumn):
        if np.any((component.sizes == 0) & (sizes > 0) & active):
            faces_of(Pool(()))
        items, counts = _packed(component, len(active))
        rows = (rng.random(shape) * counts).astype(np.intp)
        return PoolColumn(reshaped(items, lambda it: np.take_along_axis(it, rows, 0)), present)
    if isinstance(component, Pool) and component.size:
        return PoolColumn(
            CodedColumn(_faces(rng, component, shape), PieceTable.of(component)), present
        )
    dice = columns.coded(columns.column_of(component))
    codes = np.zeros(shape, np.intp)
    table = list[Object]()
    for number, die in enumerate(dice.table):
        if (mine := (dice.codes == number) & active & (sizes > 0)).any():
            if isinstance(die, Trial):
                results = play(die, int(np.sum(wanted := present & mine)))
                codes[wanted] = results.codes + len(table)
                table += results.table
                continue
            pool = faces_of(die)
            codes[:, mine] = _faces(rng, pool, (shape[0], mine.sum())).astype(np.intp) + len(table)
            table += [item for item, _ in pool.runs]
    return PoolColumn(CodedColumn(codes, table or [arithmetic.FALSE]), present)


def _packed(pool: PoolColumn, trials: int) -> tuple[ScalarColumn, Array]:
    """The items with those that are present first, and how many are present in each trial."""
    return pool_columns.packed(pool, trials).items, np.broadcast_to(pool.sizes, trials)


class Deck:
    """A row of pieces for each trial.

    In a row, `[:earlier]` were dealt in earlier steps, `[earlier:dealt]` in this one, and the rest
    are still in the deck.
    """

    def __init__(self, component: Batched, trials: int) -> None:
        if isinstance(component, Pool) and component.size:
            limits.check(component.size, DECK, "pieces in a simulated deck")
            copies = [count for _, count in component.runs]
            codes = np.repeat(np.arange(len(copies), dtype=np.min_scalar_type(len(copies))), copies)
            self.like: ScalarColumn = CodedColumn(0, PieceTable.of(component))
            self.pieces = np.tile(codes, (trials, 1))
            self.sizes = np.full(trials, len(codes))
        else:
            self.like, self.sizes = _packed(pool_columns.pool_column_of(component), trials)
            self.pieces = columns.array_of(self.like).T.copy()
        self.rows = np.arange(trials)
        self.dealt = np.zeros(trials, np.intp)
        self.earlier = np.zeros(trials, np.intp)

    @property
    def cells(self) -> int:
        return int(self.pieces.shape[1]) // 8

    def of(self, trials: Array) -> "Deck":
        """The same pieces, for some of the trials."""
        deck = copy(self)
        deck.rows = self.rows[trials]
        deck.sizes = self.sizes[trials]
        deck.dealt = self.dealt[trials]
        deck.earlier = self.earlier[trials]
        return deck

    def end_step(self, reshuffled: Array) -> None:
        self.dealt = np.where(reshuffled, 0, self.dealt)
        self.earlier = self.dealt.copy()

    def left(self) -> Array:
        return self.sizes - self.dealt

    def deal(
        self, rng: np.random.Generator, sizes: Array, active: Active, may_reshuffle: bool | None
    ) -> PoolColumn:
        """A Fisher-Yates shuffle, carried only as far as is needed."""
        wanted = np.where(active, sizes, 0)
        left = self.left()
        if may_reshuffle:
            left = left + self.earlier
        if len(short := np.flatnonzero(wanted > left)):
            raise too_few(int(wanted[short[0]]), int(left[short[0]]), may_reshuffle)
        present = _filled(sizes)
        cells = self.pieces.reshape(-1)
        width = self.pieces.shape[1]
        hand = np.zeros((len(present), len(active)), self.pieces.dtype)
        for place in range(len(present)):
            mine = np.flatnonzero(wanted > place)
            self._reshuffle_discards(mine[self.dealt[mine] == self.sizes[mine]])
            top = self.rows[mine] * width + self.dealt[mine]
            picked = top + (rng.random(len(mine)) * (self.sizes[mine] - self.dealt[mine])).astype(
                np.intp
            )
            hand[place, mine] = drawn = cells[picked]
            cells[picked] = cells[top]
            cells[top] = drawn
            self.dealt[mine] += 1
        return PoolColumn(reshaped(self.like, lambda _: hand), present)

    def _reshuffle_discards(self, trials: Array) -> None:
        """Put the pieces dealt in earlier steps back in the deck. This step's stay out."""
        if len(trials):
            width = self.pieces.shape[1]
            rows = self.rows[trials]
            order = (np.arange(width) + self.earlier[trials, None]) % width
            self.pieces[rows] = np.take_along_axis(self.pieces[rows], order, 1)
            self.dealt[trials] -= self.earlier[trials]
            self.earlier[trials] = 0


class SharedDeck:
    """A deck that is dealt from in parts: for each trial, how many of each run are out."""

    def __init__(self, universe: Pool, trials: int) -> None:
        self.table = [item for item, _ in universe.runs] or [arithmetic.FALSE]
        self.cells = len(self.table)
        self.dealt = np.zeros((trials, self.cells), np.int64)
        self.earlier = self.dealt.copy()  # those of them that were dealt in earlier steps

    def of(self, trials: Array) -> "SharedDeck":
        deck = copy(self)
        deck.dealt = self.dealt[trials]
        deck.earlier = self.earlier[trials]
        return deck

    def end_step(self, reshuffled: Array) -> None:
        self.dealt = np.where(np.reshape(reshuffled, (-1, 1)), 0, self.dealt)
        self.earlier = self.dealt.copy()

    def _held(self, part: Batched) -> Array:
        """For each trial, how many of each run the part has when it is full."""
        parts = columns.coded(columns.column_of(part))  # type: ignore[arg-type]
        table = np.zeros((len(parts.table), self.cells), np.int64)
        for row, pool in zip(table, parts.table, strict=True):
            if isinstance(pool, Pool) and pool.runs:
                row[:] = [copies for _, copies in pool.runs]
        return table[np.broadcast_to(parts.codes, len(self.dealt))]

    def left(self, part: Batched) -> Array:
        return np.maximum(self._held(part) - self.dealt, 0).sum(1)

    def deal(
        self,
        rng: np.random.Generator,
        part: Batched,
        sizes: Array,
        active: Active,
        may_reshuffle: bool | None,
    ) -> PoolColumn:
        held = self._held(part)
        wanted = np.where(active, sizes, 0)
        left = np.maximum(held - self.dealt + (self.earlier if may_reshuffle else 0), 0).sum(1)
        if len(short := np.flatnonzero(wanted > left)):
            raise too_few(int(wanted[short[0]]), int(left[short[0]]), may_reshuffle)
        present = _filled(sizes)
        hand = np.zeros((len(present), len(active)), np.intp)
        for place in range(len(present)):
            mine = np.flatnonzero(wanted > place)
            empty = mine[(held[mine] <= self.dealt[mine]).all(1)]
            returned = self.earlier[empty] * (held[empty] > 0)
            self.dealt[empty] -= returned
            self.earlier[empty] -= returned
            running = np.maximum(held[mine] - self.dealt[mine], 0).cumsum(1)
            hand[place, mine] = drawn = (running <= rng.integers(running[:, -1])[:, None]).sum(1)
            self.dealt[mine, drawn] += 1
        return PoolColumn(CodedColumn(hand, self.table), present)
