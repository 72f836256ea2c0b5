"""Roll and deal for every trial of a batch at once."""

from dataclasses import replace

import numpy as np

from balancebook.core import limits
from balancebook.core.expressions import arithmetic, pools
from balancebook.core.expressions.things import Pool, Thing
from balancebook.engines.chance import columns, racks
from balancebook.engines.chance.columns import Active, Array, Coded, Column, reshaped
from balancebook.engines.chance.racks import Batched, Rack
from balancebook.engines.chance.script import faces_of, too_few

DECK = 100_000
_LISTED_FACES = 1 << 16


def _filled(sizes: Array) -> Array:
    return np.arange(np.max(sizes, initial=0))[:, None] < np.atleast_1d(sizes)


def _faces(rng: np.random.Generator, die: Pool, shape: tuple[int, int]) -> Array:
    copies = [count for _, count in die.runs]
    if die.size > _LISTED_FACES:
        running = np.cumsum([count / die.size for count in copies])
        return np.searchsorted(running, rng.random(shape) * running[-1], side="right")
    faces = rng.integers(0, die.size, shape, np.uint16)
    return faces if set(copies) == {1} else np.repeat(np.arange(len(copies)), copies).take(faces)


def roll(rng: np.random.Generator, component: Batched, sizes: Array, active: Active) -> Rack:
    there = _filled(sizes)
    shape = len(there), len(active)
    if isinstance(component, Rack):
        if np.any((component.sizes == 0) & (sizes > 0) & active):
            faces_of(Pool(()))
        items, counts = _packed(component, len(active))
        rows = (rng.random(shape) * counts).astype(np.intp)
        return Rack(reshaped(items, lambda it: np.take_along_axis(it, rows, 0)), there)
    if isinstance(component, Pool) and component.size:
        return Rack(Coded(_faces(rng, component, shape), [it for it, _ in component.runs]), there)
    dice = columns.coded(columns.column_of(component))
    codes, table = np.zeros(shape, np.intp), list[Thing]()
    for number, die in enumerate(dice.table):
        if (mine := (dice.codes == number) & active & (sizes > 0)).any():
            pool = faces_of(die)
            codes[:, mine] = _faces(rng, pool, (shape[0], mine.sum())).astype(np.intp) + len(table)
            table += [item for item, _ in pool.runs]
    return Rack(Coded(codes, table or [arithmetic.FALSE]), there)


def _packed(rack: Rack, trials: int) -> tuple[Column, Array]:
    """The items with those that are there first, and how many those are."""
    rack = (
        rack
        if rack.width
        else replace(racks.rack_of(arithmetic.FALSE), there=np.zeros((1, 1), bool))
    )
    shape = rack.width, trials
    order = np.argsort(~np.broadcast_to(rack.there, shape), axis=0, kind="stable")
    items = reshaped(
        rack.items, lambda it: np.take_along_axis(np.broadcast_to(it, shape), order, 0)
    )
    return items, np.broadcast_to(rack.sizes, trials)


class Deck:
    """A row of pieces for each trial. Those before `dealt` are out, from `earlier` on in this step."""

    def __init__(self, component: Batched, trials: int) -> None:
        if isinstance(component, Pool) and component.size:
            limits.check(component.size, DECK, "pieces in a simulated deck")
            copies = [count for _, count in component.runs]
            codes = np.repeat(np.arange(len(copies), dtype=np.min_scalar_type(len(copies))), copies)
            self.like: Column = Coded(0, [item for item, _ in pools.as_pool(component).runs])
            self.pieces, self.sizes = np.tile(codes, (trials, 1)), np.full(trials, len(codes))
        else:
            self.like, self.sizes = _packed(racks.rack_of(component), trials)
            self.pieces = columns.array_of(self.like).T.copy()
        self.rows = np.arange(trials)
        self.dealt, self.earlier = np.zeros(trials, np.intp), np.zeros(trials, np.intp)

    def of(self, trials: Array) -> "Deck":
        """The same pieces, for some of the trials."""
        deck = object.__new__(Deck)
        deck.like, deck.pieces = self.like, self.pieces
        deck.rows, deck.sizes = self.rows[trials], self.sizes[trials]
        deck.dealt, deck.earlier = self.dealt[trials], self.earlier[trials]
        return deck

    def end_step(self, reshuffled: Array) -> None:
        self.dealt = self.dealt * ~reshuffled
        self.earlier = self.dealt.copy()

    def deal(
        self, rng: np.random.Generator, sizes: Array, active: Active, may_reshuffle: bool | None
    ) -> Rack:
        """A Fisher-Yates shuffle, carried only as far as is needed."""
        wanted, left = sizes * active, self.sizes - self.dealt + self.earlier * bool(may_reshuffle)
        for trial in np.flatnonzero(wanted > left)[:1]:
            raise too_few(int(wanted[trial]), int(left[trial]), may_reshuffle)
        there, cells, width = _filled(sizes), self.pieces.reshape(-1), self.pieces.shape[1]
        hand = np.zeros((len(there), len(active)), self.pieces.dtype)
        for place in range(len(there)):
            mine = np.flatnonzero(wanted > place)
            self._bring_back(mine[self.dealt[mine] == self.sizes[mine]])
            top = self.rows[mine] * width + self.dealt[mine]
            picked = top + (rng.random(len(mine)) * (self.sizes[mine] - self.dealt[mine])).astype(
                np.intp
            )
            hand[place, mine] = drawn = cells[picked]
            cells[picked] = cells[top]
            cells[top] = drawn
            self.dealt[mine] += 1
        return Rack(reshaped(self.like, lambda _: hand), there)

    def _bring_back(self, trials: Array) -> None:
        """The earlier steps' pieces go under this step's."""
        if len(trials):
            width, rows = self.pieces.shape[1], self.rows[trials]
            order = (np.arange(width) + self.earlier[trials, None]) % width
            self.pieces[rows] = np.take_along_axis(self.pieces[rows], order, 1)
            self.dealt[trials] -= self.earlier[trials]
            self.earlier[trials] = 0
