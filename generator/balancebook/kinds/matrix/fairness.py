"""Fair versions of a table in which one's gain is the other's loss. Each is solved again."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from balancebook.core.numbers import common_step
from balancebook.core.report import Entry, Section, Table
from balancebook.core.words import counted, label, series
from balancebook.engines.budget import OverBudget
from balancebook.engines.matrix import bundles, edits
from balancebook.kinds.kind import Request
from balancebook.kinds.matrix import findings
from balancebook.kinds.matrix.exhibits import payoff_table
from balancebook.kinds.matrix.payoffs import Payoffs
from balancebook.kinds.matrix.results import SEATS, Results
from balancebook.kinds.matrix.spec import MatrixSpec

MOST_CELLS = 3_600
_LONGEST_SHIFT = 10**12

_MOST_RESOURCES = 6
_MOST_PIECES = 3
_MOST_WITH_RESOURCES = 36

PayoffRows = list[list[Fraction]]


def has_offers(results: Results) -> bool:
    """Whether one's gain is the other's loss, in a table small enough to search."""
    return results.total is not None and math.prod(map(len, results.options)) <= MOST_CELLS


def offers(results: Results) -> Iterator[tuple[str, str, PayoffRows, Fraction]]:
    """Each fair table's name and recipe, with what `paid_to` gets beyond an even share, and that share."""
    table = results.paid_table
    paid = results.players[results.paid]
    shift = Fraction(results.fair_shift().ends[0])
    share = (results.total or 0) / Fraction(2)
    if shift:
        shifted = [[cell + shift for cell in row] for row in table]
        is_short = shift.denominator < _LONGEST_SHIFT
        size = label(abs(shift)) if is_short else f"about {float(abs(shift)):.4g}"
        how = f"Add {size} to" if shift > 0 else f"Take {size} from"
        yield "Shifted by a constant", f"{how} everything that {paid} gets", shifted, share
        scale = math.lcm(*((cell + share).denominator for row in shifted for cell in row))
        if 1 < scale < _LONGEST_SHIFT:
            scaled = [[cell * scale for cell in row] for row in shifted]
            total = f", so that each cell shares out {label(2 * share * scale)}" if share else ""
            how = f"Shift it, then multiply by {scale:,}{total}"
            yield "Scaled to whole numbers", how, scaled, share * scale
        yield "With a few edits", *_edited(results, table, -shift), share
    if len(table) == len(table[0]) and (mirrored := _mirrored(table)) != table:
        how = "Keep one side of the diagonal and mirror it, so that swapping seats changes nothing"
        yield "Symmetric across the diagonal", how, mirrored, share


def _mirrored(table: PayoffRows) -> PayoffRows:
    """Mirror one side of the diagonal. Averaging the two sides could cancel the table to zeros."""
    options = range(len(table))
    side = 1 if any(table[i][j] for j in options for i in range(j)) else -1

    def cell(i: int, j: int) -> Fraction:
        if i == j:
            return Fraction(0)
        return table[i][j] if (j - i) * side > 0 else -table[j][i]

    return [[cell(i, j) for j in options] for i in options]


def _edited(results: Results, table: PayoffRows, value: Fraction) -> tuple[str, PayoffRows]:
    # Edits are in the table's own smallest step, because a whole point is too much for win rates.
    step = Fraction(1, common_step([cell for row in table for cell in row]).denominator)
    unit = -step if results.paid else step
    whole = [[int(cell / unit) for cell in row] for row in table]
    found = edits.fair_edits(whole, value / unit)
    edited = [[cell * unit for cell in row] for row in edits.edited(whole, found.edits)]
    rows, columns = results.options
    share = (results.total or 0) / Fraction(2)
    changes = [
        f"{rows[i]} against {columns[j]} from {label(table[i][j] + share)} to {label(edited[i][j] + share)}"
        for i, j, _ in found.edits
    ]
    claim = f"the fewest possible with changes of up to {label(found.reach * step)}"
    if not found.is_fewest:
        claim = "the search for a few small edits found none, so these force a saddle point"
    return f"Edit {counted(len(changes), 'cell')} ({claim}): {series(changes)}", edited


def _solved_again(
    results: Results, title: str, how: str, table: PayoffRows, share: Fraction
) -> Table:
    shown = [[cell + share for cell in row] for row in table]
    # Each cell has both players' payoffs, with the row player's first.
    order = -1 if results.paid else 1
    cells = [[(it, 2 * share - it)[::order] for it in row] for row in shown]
    payoffs = Payoffs.of(results.players, *results.options, cells)
    spec = MatrixSpec.model_construct(kind="matrix", payoffs=payoffs, paid_to=results.spec.paid_to)
    fair = Results(spec, Request())
    if not payoffs.is_rounded and fair.values[0] != fair.values[1]:
        raise RuntimeError("a table offered as fair is not")
    best = fair.solution.chosen
    plays = (f"{results.players[s]}: {findings.mix_in_words(results, s, best[s])}" for s in SEATS)
    caption = f"{how}. Solved again, it is exactly fair. {'; '.join(plays)}."
    if dropped := [
        name
        for seat in SEATS
        for name, was, now in zip(
            results.options[seat], results.mixes[seat], best[seat], strict=True
        )
        if was and not now
    ]:
        caption += f" Watch out: nobody would play {series(list(dict.fromkeys(dropped)), 'or')}."
    entries = _with_resources(results, shown) if not share else shown
    return replace(payoff_table(results, entries, caption), title=title, instead=fair.figures())


def _with_resources(results: Results, table: list[list[Fraction]]) -> Sequence[Sequence[Entry]]:
    """Each payoff with what the two players could collect to make it, if few pieces will do."""
    resources = results.spec.resources
    wanted = [cell for row in table for cell in row]
    if not 0 < len(resources) <= _MOST_RESOURCES or len(wanted) > _MOST_WITH_RESOURCES:
        return table
    names = list(resources)
    filled = bundles.fill(wanted, list(resources.values()), 0, _MOST_PIECES)
    if any(it.pays != cell for it, cell in zip(filled, wanted, strict=True)):
        return table

    def told(bundle: bundles.Bundle) -> str:
        return " + ".join(f"{n} {names[it]}" for it, n in Counter(bundle).items()) or "nothing"

    texts = (
        f"{label(cell)} ({' against '.join(map(told, it.bundles))})"
        for it, cell in zip(filled, wanted, strict=True)
    )
    found = [[next(texts) for _ in row] for row in table]
    # A cell whose payoff stays keeps its pieces.
    for i, row in enumerate(results.spec.table.written):
        for j, typed in enumerate(row):
            if table[i][j] == results.paid_table[i][j]:
                found[i][j] = f"{label(table[i][j])} (as it is: {typed})"
    return found


def section(results: Results) -> Section | None:
    if results.total is None:
        return None
    title = "How could it be made fair?"
    paid = results.players[results.paid]
    shift = Fraction(results.fair_shift().ends[0])
    tables = []
    if has_offers(results):
        try:
            tables = [_solved_again(results, *offer) for offer in offers(results)]
        except OverBudget:
            tables = []
    if not shift:
        answer = "It is fair already, but the two seats could also be made to feel alike."
        return Section("fair", title, answer, tuple(tables)) if tables else None
    ahead = findings.edge((paid, results.players[1 - results.paid]), -shift)
    answer = f"As it stands {ahead}"
    if results.total:
        answer += " beyond an even share"
    answer += (
        f"; each table here removes that edge, and shows what {paid} gets."
        if tables
        else "; moving that much back to the other player each turn would make it fair."
    )
    return Section("fair", title, answer, tuple(tables))
