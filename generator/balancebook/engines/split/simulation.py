"""The simulating engine: shuffle, deal, take containers, and count what happened."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balancebook.core import limits
from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.intervals import proportion
from balancebook.core.stats.samples import tally
from balancebook.core.value import Value
from balancebook.engines.split.deal import Deal
from balancebook.engines.split.piles import top_sum
from balancebook.engines.split.shuffle import look_up, shuffled
from balancebook.engines.trials import Trials

WORK = 20_000_000_000
DIFFERENT_TOTALS = 5_000_000

# For each quantity that is watched, how often each of its values was seen.
Seen = dict[Hashable, dict[int, int]]


def batch_size(deal: Deal) -> int:
    """Large enough to repay NumPy's overhead, and small enough to stay in the processor's cache."""
    return min(32_768, max(256, 2**21 // deal.pieces))


def work_per_trial(deal: Deal, watch_pieces: bool) -> int:
    watching = len(deal.by_name) * (len(deal.taken) + 4) // 4 if watch_pieces else 0
    return deal.dealt + deal.pieces // 50 + 4 * len(deal.containers) + watching


def _running_totals(rows: NDArray[Any], dtype: Any) -> NDArray[Any]:
    """Row k is the total of the first k rows. `cumsum` is far slower along this axis."""
    totals = np.zeros((len(rows) + 1, rows.shape[1]), dtype)
    for index, row in enumerate(rows):
        np.add(totals[index], row, out=totals[index + 1])
    return totals


class _Dealer:
    """Plays batches. What it watches never changes which random numbers it draws."""

    def __init__(self, deal: Deal, watch_scores: bool, watch_pieces: bool) -> None:
        self.deal = deal
        self.watch_scores = watch_scores
        self.watch_pieces = watch_pieces
        piece_types = [piece_type for piece_type in deal.piece_types if piece_type.count]
        positions = np.arange(len(piece_types), dtype=np.min_scalar_type(len(piece_types)))
        self.bag = np.repeat(positions, [piece_type.count for piece_type in piece_types])
        steps = [int(piece_type.value / deal.step) for piece_type in piece_types]
        reach = 3 * deal.dealt * max(map(abs, steps))
        self.steps = np.array(steps, np.min_scalar_type(-max(reach, 2**14)))
        name_positions = {name: position for position, name in enumerate(deal.by_name)}
        self.names = np.array([name_positions[piece_type.name] for piece_type in piece_types])

    def play(self, rng: np.random.Generator, trials: int) -> Seen:
        deal = self.deal
        dealt = shuffled(rng, self.bag, deal.dealt, trials)
        # The pieces are in random order, so the containers taken may as well hold the first ones.
        held = _running_totals(self._sizes_as_taken(rng, trials), np.intp)[list(deal.taken)]
        totals = _running_totals(look_up(self.steps, dealt), self.steps.dtype)
        first = totals.reshape(-1).take(held * trials + np.arange(trials))
        second = totals[-1] - first
        leads = first - second
        seen: Seen = {}
        for row, taken in enumerate(deal.taken):
            seen["lead", taken] = tally(leads[row])
            if self.watch_scores:
                seen["first", taken] = tally(first[row])
                seen["second", taken] = tally(second[row])
        if deal.taken_odds:
            rows = rng.choice(len(deal.taken), trials, p=_shares(deal.taken_odds))
            seen["overall"] = tally(leads[rows, np.arange(trials)])
        if self.watch_pieces:
            seen.update(self._pieces(dealt, held))
        return seen

    def _sizes_as_taken(self, rng: np.random.Generator, trials: int) -> NDArray[Any]:
        sizes = np.array(self.deal.containers, np.int16)
        most = max(self.deal.taken)
        if self.deal.weights is None:
            return shuffled(rng, sizes, most, trials)
        # Sorting exponential variates, each divided by its weight, samples without replacement.
        rates = _shares(self.deal.weights)
        clocks = rng.standard_exponential((trials, np.count_nonzero(rates))) / rates[rates > 0]
        order: NDArray[Any] = sizes[rates > 0][clocks.argsort(axis=1).T[:most]]
        return order

    def _pieces(self, dealt: NDArray[Any], held: NDArray[Any]) -> Seen:
        names = len(self.deal.by_name)
        trials = dealt.shape[1]
        first_at = np.full((names, trials), len(dealt), np.int16)
        copies = np.zeros((names, trials), np.int16)
        starts = self.names * trials
        columns = np.arange(trials)
        for row in range(len(dealt) - 1, -1, -1):
            cells = starts.take(dealt[row]) + columns
            first_at.reshape(-1)[cells] = row
            copies.reshape(-1)[cells] += 1
        # One tally serves all the names, because each name's counts get their own offset.
        stretch = np.arange(names)[:, None] * (len(dealt) + 1)
        seen: Seen = {"in play": tally((copies + stretch).reshape(-1))}
        for taken, sizes in zip(self.deal.taken, held.astype(np.int16), strict=True):
            seen["found", taken] = dict(enumerate((first_at < sizes).sum(axis=1).tolist()))
        return seen


def _shares(weights: tuple[Fraction, ...]) -> NDArray[np.float64]:
    every = sum(weights)
    return np.array([float(weight / every) for weight in weights])


class Simulation:
    def __init__(
        self, deal: Deal, trials: Trials, watch_scores: bool = False, watch_pieces: bool = False
    ) -> None:
        work = trials.count * work_per_trial(deal, watch_pieces)
        limits.check(work, WORK, "operations to simulate", "lower `trials`")
        self.deal = deal
        self.trials = trials
        self.seen: dict[Hashable, Counter[int]] = defaultdict(Counter)
        for batch in trials.run(_Dealer(deal, watch_scores, watch_pieces).play, batch_size(deal)):
            for watched, counts in batch.items():
                self.seen[watched].update(counts)
            limits.check(
                sum(map(len, self.seen.values())),
                DIFFERENT_TOTALS,
                "different totals",
                "round the pieces' values, or lower `trials`",
            )

    def leads(self) -> dict[int, Distribution]:
        return {taken: self._lead(("lead", taken)) for taken in self.deal.taken}

    def overall_lead(self) -> Distribution:
        return self._lead("overall")

    def scores(self) -> dict[int, tuple[Distribution, Distribution]]:
        every = len(self.deal.containers)
        return {
            taken: (
                self._distribution(("first", taken), *self._reach(taken)),
                self._distribution(("second", taken), *self._reach(every - taken)),
            )
            for taken in self.deal.taken
        }

    def found(self) -> dict[tuple[str, int], Value]:
        return {
            (name, taken): self._share(self.seen["found", taken][position])
            for position, name in enumerate(self.deal.by_name)
            for taken in self.deal.taken
        }

    def in_play(self) -> dict[tuple[str, int], Value]:
        dealt = self.deal.dealt
        return {
            (name, n): self._share(self.seen["in play"][position * (dealt + 1) + n])
            for position, (name, count) in enumerate(self.deal.by_name.items())
            for n in range(min(count, dealt) + 1)
        }

    def _share(self, seen: int) -> Value:
        return proportion(seen, self.trials.count, self.trials.seed)

    def _reach(self, containers: int) -> tuple[int, int]:
        """The lowest and highest totals, in steps, that so many containers could hold."""
        sizes = sorted(self.deal.containers)
        runs = self.deal.by_steps.items()
        fewest = sum(sizes[:containers])
        most = sum(sizes[::-1][:containers])

        def highest(signed: list[tuple[int, int]]) -> int:
            gains = sum(count for steps, count in signed if steps > 0)
            return top_sum(signed, min(most, max(fewest, gains)))

        return -highest([(-steps, count) for steps, count in runs]), highest(list(runs))

    def _lead(self, watched: Hashable) -> Distribution:
        widest = top_sum(((abs(s), n) for s, n in self.deal.by_steps.items()), self.deal.dealt)
        return self._distribution(watched, -widest, widest)

    def _distribution(self, watched: Hashable, low: int, high: int) -> Distribution:
        bounds = (low * self.deal.step, high * self.deal.step)
        seen = self.deal.in_values(dict(self.seen[watched]))
        return Distribution.of(seen, "simulated", self.trials.seed, bounds)
