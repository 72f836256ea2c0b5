"""Plant one fault at a time in games of a published size, and count how many the report names and mends."""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from balancebook.core.report import Report
from balancebook.kinds.game.pieces.judgement import Judgement
from balancebook.kinds.game.results import Results
from balancebook.kinds.kind import Context, Request
from balancebook.language.objects import Piece, contents
from balancebook.study.files.project import Project
from balancebook.study.load.design import Design
from balancebook.study.questions import open_design
from balancebook.study.run.cache import Cache
from balancebook.study.run.runner import Runner
from balancebook.study.run.workers import available_cores
from balancebook.tune.mending.mends import mend_of
from benchmarks.timing import Result

ROOT = Path(__file__).parents[1]
_MOVE = 0.1  # in the holder's chance of winning
_RUNS_WITH_NO_FAULT = 20


@dataclass(frozen=True)
class Plot:
    """Where faults are planted. Each adds one of the `sizes` to the fields of a piece that has them."""

    design: str
    component: str
    faults: tuple[tuple[tuple[str, ...], tuple[int, ...]], ...]  # fields, and sizes
    plants: int = 6
    case: int = 0


_GEMS = ("pearl", "azure", "jade", "ruby", "jet")
PLOTS = [
    Plot(
        "benchmarks/designs/duel",
        "all_cards",
        ((("cost",), (-2, -4)), (("attack", "health"), (2, 4, 6))),
    ),
    Plot("benchmarks/designs/gemcutters", "cards", ((_GEMS, (-2, -4)), (("points",), (2, 3, 5)))),
    Plot("benchmarks/designs/shires", "dominoes", ((("crowns_a",), (2, 3, 5)),)),
    Plot("examples/draft", "menu", ((("points",), (2, 4, 6)),), case=2),
    Plot("benchmarks/designs/guilds", "guilds", ((("income",), (1, 2)), (("purse",), (2, 4, 7)))),
    Plot("benchmarks/designs/guilds", "works", ((("cost",), (-2, -4)), (("fame",), (2, 4, 6)))),
]

ALIKE = """
[components.cards]
pieces = [{pieces}]

[analysis.g]
kind = "game"
players = 2
seed = {seed}
training = 0.05
bots = ["learner"]
method = "simulate"
table.deck = {{ holds = "cards", seen_by = "nobody" }}
player = {{ hand = {{}}, gold = 0 }}
score = "gold"
table.row = {{}}
rules = '''
repeat 3:
  each player:
    {getting}
    choose dice from 1..2
    gold += sum(roll(d6, dice)) % 9 + sum(hand.points)
'''
"""
_GETTING = ("draw from deck to hand", "draw 3 from deck to row\n    pick card from row to hand")


def _judged(design: Design, case: int = 0) -> Judgement:
    (analysis,) = design.analyses.values()
    written = design.as_written(analysis.id) if design.is_changed else None
    keep = Cache.of(Project.holding(design.source.path)).kept
    origins = (written.specs[case][1],) if written else ()
    spec: Any = analysis.specs[case][1].model_copy(update={"bots": ("learner",)})
    results = Results(
        spec, Context(analysis.id, Request(), available_cores(), keep=keep, origins=origins)
    )
    results.upsets = []  # they only change how sure a finding sounds
    return Judgement(results)


def _holders_chance(judgement: Judgement, piece: str) -> float | None:
    """A plain count of the wins of those who had it, which the findings do not use."""
    results = judgement.results
    found = (it.result for it in results.pieces if results.program.labels[it.label] == piece)
    return next((float(it) for it in found if it.number is not None), None)


def _planted(plot: Plot, design: Design, rng: random.Random) -> tuple[str, dict[str, Any]]:
    pieces = [it for it in contents(design.scope.look_up(plot.component)) if isinstance(it, Piece)]
    while True:
        piece = rng.choice(pieces)
        fields, sizes = rng.choice(plot.faults)
        size = rng.choice(sizes)
        old = {it: found for it in fields if isinstance(found := piece.fields.get(it), Fraction)}
        if any(old.values()) or (size > 0 and len(fields) == 1):
            new = {it: int(max(old.get(it, 0) + size, 0)) for it in fields}
            return piece.label, {f"{plot.component}.{piece.label}.{it}": n for it, n in new.items()}


def _is_mended(
    plot: Plot, design: Design, settings: dict[str, Any], judgement: Judgement, piece: str
) -> bool | None:
    """None if no mend is offered. It is tried on learners that start from nothing, as a designer's would."""
    (analysis,) = design.analyses
    report = Report({}, standings=judgement.piece_standings() | judgement.role_standings())
    runner = Runner(Cache.of(design.source.project), available_cores())
    if not (change := mend_of(design, analysis, plot.case, report, piece, runner).change):
        return None
    mended = open_design(
        design.source.path, None, {**settings, change.lever.cell.name: change.value}
    )
    return piece not in _judged(replace(mended, is_changed=False), plot.case).outliers


def planted_faults() -> Iterator[Result]:
    large = named = 0
    mended = []
    for plot in PLOTS:
        file = ROOT / f"{plot.design}.toml"
        design = open_design(file, None, {})
        usual = _judged(design, plot.case)
        rng = random.Random(f"{plot.design} {plot.component}")
        found = []
        has_mended = False
        for _ in range(plot.plants):
            piece, settings = _planted(plot, design, rng)
            broken = open_design(file, None, settings)
            judgement = _judged(broken, plot.case)
            before, after = (_holders_chance(it, piece) for it in (usual, judgement))
            is_large = before is not None and after is not None and after - before >= _MOVE
            found.append((is_large, is_named := piece in judgement.outliers))
            if is_named and not has_mended:
                has_mended = True
                mended.append(_is_mended(plot, broken, settings, judgement, piece))
        hits = [is_named for is_large, is_named in found if is_large]
        others = [is_named for is_large, is_named in found if not is_large]
        large += len(hits)
        named += sum(hits)
        job = f"Large faults that are named in `{file.stem}`'s {plot.component.replace('_', ' ')}"
        yield Result(
            job,
            f"{sum(hits)} of {len(hits)}",
            f"smaller ones: {sum(others)} of {len(others)}",
            "",
            "none",
            True,
        )
    yield Result("In all", f"{named} of {large}", "", "", "9 in 10", 0 < 0.9 * large <= named)
    offered = [it for it in mended if it is not None]
    yield Result(
        "Mends that silence their finding",
        f"{sum(offered)} of {len(offered)}",
        f"none offered: {len(mended) - len(offered)}",
        "",
        "all",
        bool(offered) and all(offered),
    )


def false_alarms() -> Iterator[Result]:
    accusing = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(_RUNS_WITH_NO_FAULT):
            count = (20, 60, 200)[seed % 3]
            pieces = ", ".join(f'{{ name = "Card {n}", points = 1 }}' for n in range(count))
            file = Path(folder, f"{seed}.toml")
            file.write_text(ALIKE.format(pieces=pieces, seed=seed, getting=_GETTING[seed % 2]))
            judgement = _judged(open_design(file, None, {}))
            assert len(judgement.piece_standings()) >= count
            accusing += bool(judgement.outliers)
    runs = _RUNS_WITH_NO_FAULT
    job = "Runs that accuse any of 20 to 200 cards that are alike"
    yield Result(job, f"{accusing} of {runs}", "", "", "1 in 10 at most", accusing <= runs / 10)


def run() -> Iterator[Result]:
    yield from false_alarms()
    yield from planted_faults()
