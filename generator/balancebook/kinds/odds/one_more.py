"""What one more die or card in each roll or deal would buy."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from balancebook.core import words
from balancebook.core.errors import DesignError
from balancebook.core.figure import Figure, value_of
from balancebook.core.report import Column, Compared, Entry, Section, Table
from balancebook.kinds.chance_report import headlines
from balancebook.kinds.kind import Context, Request
from balancebook.kinds.odds.results import Results
from balancebook.kinds.odds.spec import OddsSpec
from balancebook.language import syntax
from balancebook.language.formula import Formula
from balancebook.language.functions import is_deal, traits_of

_MOST_DRAWS = _MOST_ASKS = 4


def _with_one_more(node: syntax.Node, draw: syntax.Call) -> syntax.Node:
    parts = [_with_one_more(part, draw) for part in syntax.children(node)]
    if node is draw:
        parts[1] = syntax.Binary("+", parts[1], syntax.Constant(Fraction(1)))
    return syntax.with_children(node, parts)


def _changes(spec: OddsSpec) -> Iterator[tuple[str, OddsSpec]]:
    for key in ("let", "ask"):
        formulas: dict[str, Formula] = getattr(spec, key)
        for name, formula in formulas.items():
            calls = (it for it in syntax.walk(formula.tree) if isinstance(it, syntax.Call))
            draws = [it for it in calls if traits_of(it).draws and len(it.arguments) > 1]
            for number, draw in enumerate(draws, 1):
                piece = "piece dealt" if is_deal(draw) else "die"
                which = f"the {words.ordinal(number)} pool of " if len(draws) > 1 else ""
                changed = formulas | {
                    name: replace(formula, tree=_with_one_more(formula.tree, draw))
                }
                yield (
                    f"One more {piece} in {which}“{name.replace('_', ' ')}”",
                    spec.model_copy(update={key: changed}),
                )


def one_more(spec: OddsSpec, context: Context, figures: Mapping[str, Figure]) -> Iterator[Section]:
    if not (asks := [name for name in figures if name not in spec.outcomes][:_MOST_ASKS]):
        return
    before = [value_of(figures[name].cells[()]) for name in asks]
    rows: list[tuple[Entry, ...]] = []
    sentences = []
    for title, changed in list(_changes(spec))[:_MOST_DRAWS]:
        try:
            found = Results(changed, replace(context, request=Request(frozenset(asks)))).figures()
        except DesignError:
            continue  # the deck has no more, or two pools no longer pair up
        after = [value_of(found[name].cells[()]) for name in asks]
        rows.append((title, *map(Compared, after, before)))
        first = figures[asks[0]]
        was, now = (words.say(values[0], first.unit) for values in (before, after))
        what = words.lower_first(headlines({asks[0]: first})[0].title)
        moves = (
            f"leaves the {what} at {was}" if was == now else f"takes the {what} from {was} to {now}"
        )
        sentences.append(f"{title} {moves}.")
    if rows:
        columns = (
            Column("Change"),
            *(Column(figures[name].title, figures[name].unit) for name in asks),
        )
        table = Table(
            columns,
            (("As designed", *before), *rows),
            "Chances and averages, with the change beneath.",
        )
        yield Section("one-more", "What does one more buy?", sentences[0], (table,))
