"""Every piece in one table and one chart, and findings on those that are out of line."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from balancebook.core import words
from balancebook.core.report import (
    Chart,
    Column,
    Entry,
    Finding,
    Point,
    Section,
    Slice,
    Table,
    both_ends,
)
from balancebook.core.value import Value
from balancebook.engines.games.play.naming import spaced
from balancebook.kinds.game.pieces.judgement import Family, Judged, Judgement
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import choice_name

KEY = "pieces"
_MOST_NAMED = 5
_MOST_BARS = 24
_VERDICTS = {1: "Too strong", -1: "Too weak", 0: "In line"}
_GETTING = {
    "take": "Taking it",
    "deal": "Being dealt it",
    "draw": "Drawing it",
    "play": "Playing it",
    "turn up": "Turning it up",
    "act": "Choosing it",
}


def _size(results: Results, edge: Value) -> str:
    """Such as `about 12 points`, whatever its sign."""
    low, high = map(float, edge.ends)
    if float(edge) < 0:
        edge = replace(edge, number=-float(edge), interval=(-high, -low))
    return words.say(edge, results.worth_unit).replace("percentage point", "point")


def _effect(results: Results, edge: Value) -> str:
    if results.worth_unit == "number":
        what = "the score"
    else:
        what = "the chance of winning" if results.is_one_side else "a player's chance of winning"
    size = _size(results, edge)
    if size.split()[:2] == ["about", "0"]:
        return f"makes little difference to {what}"
    return f"{'lowers' if float(edge) < 0 else 'raises'} {what} by {size}"


def _evidence(results: Results, piece: Judged) -> str:
    assert piece.comparison
    edge = piece.record.edge
    expected = piece.comparison.expected
    reach = min(float(edge.ends[1] - edge.ends[0]) / 2, abs(expected) / 4)
    usual = Value(expected, "simulated", (expected - reach, expected + reach))
    like = "other options" if piece.record.way.how == "act" else "pieces like it"
    if piece.cost is not None:
        like = "pieces that cost about the same"
    if piece.comparison.is_with_the_dearer:
        like = "even the best that cost more"
    theirs = f"{'lower' if expected < 0 else 'raise'} it by {_size(results, usual)}"
    if abs(expected) < piece.comparison.member.least / 2:
        theirs = "make little difference"
    return f"{_GETTING[piece.record.way.how]} {_effect(results, edge)}, where {like} {theirs}."


def verdict(judgement: Judgement) -> str:
    """A sentence on the pieces that are named, or nothing."""
    said = []
    for side, what in ((1, "too strong"), (-1, "too weak")):
        if names := [it.name for it in judgement.named if it.side == side]:
            is_in_doubt = judgement.results.upsets
            verb = "may be" if is_in_doubt else "are" if names[1:] else "is"
            said.append(f"{words.series(names, most=3)} {verb} {what}.")
    return " ".join(said)


def notice(judgement: Judgement) -> Iterator[Finding]:
    results = judgement.results
    verb = "may be" if results.upsets else "is"
    for piece in judgement.named[:_MOST_NAMED]:
        what = _VERDICTS[piece.side].lower()
        gist = f"{piece.name} {verb} {what}."
        yield Finding(
            f"{what} {piece.name}", f"{gist} {_evidence(results, piece)}", "warning", gist, KEY
        )
    if more := [it.name for it in judgement.named[_MOST_NAMED:]]:
        text = f"{words.series(more)} {'are' if more[1:] else 'is'} also out of line."
        yield Finding("more out of line", text, "warning", "more pieces are out of line.", KEY)


def _edge_title(results: Results) -> str:
    return "Edge in score" if results.worth_unit == "number" else "Edge in chance of winning"


def _chart(results: Results, family: Family, alt: str) -> Chart:
    pieces = [it for it in family.pieces if it.record.edge.number is not None]
    pieces.sort(key=lambda it: -float(it.record.edge))
    has_costs = len({it.cost for it in pieces}) > 1
    shown = pieces if has_costs else both_ends(pieces)
    points = tuple(
        Point(
            Fraction(it.cost or 0) if has_costs else it.name,
            it.record.edge,
            _VERDICTS[it.side],
            shows=Slice("edge", {"piece": it.name}),
            name=it.name if has_costs else "",
            is_named=has_costs and bool(it.side),
        )
        for it in shown
    )
    series = tuple(it for it in _VERDICTS.values() if any(it == p.series for p in points))
    if has_costs:
        x_title = "Value" if family.prices == ["value"] else "Cost"
    else:
        x_title = "Option" if family.way.how == "act" else "Piece"
        x_title = x_title if len(shown) == len(pieces) else "The strongest and the weakest"
    return Chart(
        "points" if has_costs else "bars" if len(shown) <= _MOST_BARS else "dots",
        alt,
        x_title,
        _edge_title(results),
        results.worth_unit,
        points,
        series,
        neutral=_VERDICTS[0] if series[1:] else "",
    )


def _how(results: Results, piece: Judged) -> str:
    way = piece.record.way
    if way.is_a_choice:
        return words.capital(choice_name(results, way.name))
    return f"{'Turned up' if way.how == 'turn up' else 'Drawn'} from {spaced(way.name)}"


def _times(average: float) -> Fraction:
    return Fraction(f"{average:.2g}")


def _table(results: Results, families: list[Family], named: list[Judged]) -> Table:
    def rank(piece: Judged) -> float:
        return -float(piece.record.edge) if piece.record.edge.number is not None else 1e300

    rest = (it for family in families for it in sorted(family.pieces, key=rank) if it not in named)
    pieces = [*named, *rest]
    is_for_a_win = results.worth_unit != "number"
    columns: dict[Column, list[Entry]] = {
        Column("Piece"): [it.name for it in pieces],
        Column("Edge", results.worth_unit): [it.record.edge for it in pieces],
        Column("Verdict"): [_VERDICTS[it.side] if it in named else None for it in pieces],
        Column("Value" if families[0].prices == ["value"] else "Cost"): [
            None if it.cost is None else Fraction(it.cost) for it in pieces
        ],
        Column("Seen in a game"): [
            _times(it.record.offered if it.record.way.is_a_choice else it.record.taken)
            for it in pieces
        ],
        Column("Taken in a game"): [
            _times(it.record.taken) if it.record.way.is_a_choice else None for it in pieces
        ],
        Column(
            "Wins with it" if is_for_a_win else "Score with it",
            "chance" if is_for_a_win else "number",
        ): [it.record.result for it in pieces],
        Column("How it is got"): [_how(results, it) if families[1:] else None for it in pieces],
    }
    kept = {
        column: cells for column, cells in columns.items() if any(it is not None for it in cells)
    }
    caption = (
        "A piece's edge is what a learner gains each time that it gets or takes the piece, against the average of "
        "what else it could have had there. “Seen” and “Taken” are averages for one player. "
        f"“{list(columns)[6].title}” flatters whatever only a leader can afford, so go by the edge."
    )
    rows = tuple(zip(*kept.values(), strict=True))
    return Table(tuple(kept), rows, caption, "Every piece", is_sortable=True)


def section(judgement: Judgement) -> Section | None:
    """Labelled options are listed only if there are no pieces, or if one of them is named."""
    results = judgement.results
    named = judgement.named
    known = [
        it
        for it in judgement.families
        if any(piece.record.edge.number is not None for piece in it.pieces)
    ]
    families = [
        it for it in known if it.way.how != "act" or any(piece in named for piece in it.pieces)
    ] or known
    if not families:
        return None
    first = next((it for it in families if named and named[0] in it.pieces), families[0])
    if named:
        answer = f"{verdict(judgement)} {_evidence(results, named[0]).replace(' it ', f' {named[0].name} ', 1)}"
    elif first.way.is_a_choice and not results.has_learned:
        answer = "It cannot be told, since the learner does not clearly beat random play."
    else:
        rated = (it for it in first.pieces if it.record.edge.number is not None)
        top = max(rated, key=lambda it: float(it.record.edge))
        answer = f"{'Apart from the roles, nothing' if results.program.roles else 'Nothing'} is clearly out of line."
        if top.record.edge.ends[0] > 0:
            getting = _GETTING[top.record.way.how].lower()
            answer += f" {top.name} does most: {getting} {_effect(results, top.record.edge)}."
    exhibits = (_chart(results, first, answer), _table(results, families, named))
    return Section(KEY, "What is too strong, or too weak?", answer, exhibits, names_outliers=True)
