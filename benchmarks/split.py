"""The split engines against Icepool and NumPy, on one core."""

import tracemalloc
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from typing import Any

import icepool
import numpy as np

from balancebook.engines.split import simulation
from balancebook.engines.split.shuffle import shuffled
from balancebook.engines.trials import Trials
from balancebook.kinds.kind import Context, Request
from balancebook.kinds.split.results import Results
from balancebook.study.questions import open_design
from balancebook.study.run.cache import Cache
from balancebook.study.run.runner import Runner
from balancebook.study.run.workers import available_cores
from balancebook.tune.scorer import DesignHandle
from balancebook.tune.search import search
from benchmarks.timing import Result, best_time, race, require_agreement

ROOT = Path(__file__).parent.parent
BLAGGARDS = ROOT / "designs" / "blaggards.toml"
BIG_HOARD = ROOT / "tests" / "examples" / "big-hoard.toml"
DEALS = 1_000_000

Odds = dict[int, tuple[Any, Any]]


def _results(file: Path) -> Results:
    spec: Any = open_design(file, None, {}).analyses["chests"].specs[0][1]
    return Results(spec, Context("chests", Request(frozenset({"win", "tie"}))))


def _ours(spec: Any, context: Context) -> Odds:
    """From the bag to exact chances of winning and tying at every count, with nothing kept."""
    results = Results(spec, context)
    return {n: (results.win(results.first, n).number, results.tie(n).number) for n in results.leads}


def _icepool(bag: dict[int, int], containers: tuple[int, ...], counts: tuple[int, ...]) -> Odds:
    """Icepool gets the same short cuts: one deal for each size of holding, and mirrored sizes."""

    class Lead(icepool.MultisetEvaluator):
        def next_state(self, state: Any, order: Any, value: Any, held: Any) -> Any:
            ours, theirs = held
            return (state or 0) + value * (ours - theirs)

    deck = icepool.Deck(bag)
    dealt = sum(containers)
    evaluator = Lead()
    leads: dict[int, Any] = {}
    odds = {}
    for taken in counts:
        sizes = Counter(map(sum, combinations(containers, taken)))
        win = tie = Fraction(0)
        for size, ways in sizes.items():
            if (small := min(size, dealt - size)) not in leads:
                leads[small] = evaluator.evaluate(deck.deal((small, dealt - small)))
            share = Fraction(ways, sizes.total())
            win += share * leads[small].probability(">=" if size == small else "<=", 0)
            tie += share * leads[small].probability(0)
        odds[taken] = (win, tie)
    return odds


def _exact(job: str, file: Path, repeats: int, target: float) -> Result:
    read = _results(file)
    deal = read.deal
    bag = {int(piece.value): piece.count for piece in deal.piece_types}
    ours, our_odds = best_time(lambda: _ours(read.spec, read.context), 9)
    peer, peer_odds = best_time(lambda: _icepool(bag, deal.containers, deal.taken), repeats)
    require_agreement(job, our_odds == peer_odds)
    return race(job, ours, "Icepool", peer, target)


def _tuning() -> Result:
    """The whole search on all cores, starting its helpers too, against 100 bags for Icepool."""
    job = "`tune` over Blaggards' 2,228 bags"
    deal = _results(BLAGGARDS).deal
    bag = {int(piece.value): piece.count for piece in deal.piece_types}
    first = {"skulls": 3, "ones": 17, "twos": 0, "threes": 0, "tens": 0}
    design = open_design(BLAGGARDS, None, first)
    opening = DesignHandle(design.source, None, first)
    ours, found = best_time(
        lambda: search(
            design, opening, Runner(Cache.of(design.source.project), available_cores()), None
        ),
        3,
    )
    peer, _ = best_time(lambda: [_icepool(bag, deal.containers, deal.taken) for _ in range(100)], 3)
    require_agreement(job, (found.tried, found.met) == (2_228, 485))
    return race(job, ours, "Icepool, 100 bags,", peer, 1)


def _sampling() -> Iterator[Result]:
    deal = _results(BLAGGARDS).deal
    counts = [piece.count for piece in deal.piece_types]
    bag = np.repeat(np.arange(len(counts), dtype=np.uint8), counts)

    def shuffle(method: Any, items: Any) -> None:
        for _ in Trials(DEALS, 0, "").run(lambda rng, n: method(rng, items, n), 32_768):
            pass

    def permuted(rng: np.random.Generator, items: Any, trials: int) -> Any:
        return rng.permuted(np.tile(items, (trials, 1)), axis=1)[:, : deal.dealt]

    # `permuted` is given whichever size of number suits it better.
    peer = min(
        best_time(lambda t=t: shuffle(permuted, bag.astype(t)), 5)[0] for t in (np.uint8, int)
    )
    dealing, _ = best_time(lambda: shuffle(lambda r, i, n: shuffled(r, i, 20, n), bag), 5)
    whole, _ = best_time(lambda: simulation.Simulation(deal, Trials(DEALS, 0, "")).leads(), 5)
    yield race("A million deals of 20 from 22", dealing, "`Generator.permuted`", peer, 2)
    yield race("The same, scored at every count", whole, "`permuted`, deals alone,", peer, 1)

    peaks = []
    for trials in (DEALS // 5, 10 * DEALS):
        tracemalloc.start()
        simulation.Simulation(deal, Trials(trials, 0, ""), watch_scores=True, watch_pieces=True)
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    few, many = peaks
    yield Result(
        "Peak memory for 10,000,000 trials",
        f"{many:.1f} MB",
        f"200,000 trials {few:.1f} MB",
        f"{many / few:.2f}× the memory",
        "1.1× at most",
        many <= 1.1 * few,
    )


def run() -> Iterator[Result]:
    yield _exact("`big-hoard.toml`, all 11 counts, exact", BIG_HOARD, 1, 100)
    yield _exact("Blaggards, all 6 counts, exact", BLAGGARDS, 5, 10)
    yield _tuning()
    yield from _sampling()
