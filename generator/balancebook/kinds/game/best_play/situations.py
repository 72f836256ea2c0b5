"""What best play does in the situations that come up most, each told as its player sees it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from copy import copy
from functools import cached_property

import numpy as np

from balancebook.core import words
from balancebook.core.report import Chart, Column, Exhibit, Point, Rows, Section, Table
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.games.play.naming import player, spaced
from balancebook.engines.games.play.narration import Narrator
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.solving.best import Best
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.explorer import replayed
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import choice_name

_MOST_SITUATIONS = 24
_MOST_REMEMBERED = 4
_MOST_REPLAYED = 2_000  # each is played again from the start, which takes time
_ALL_UNSEEN = re.compile(r"\S+ unseen pieces?")
_AS_AT_THE_START = "As at the start"


class Situation:
    def __init__(self, best: Best, node: int, nouns: Mapping[str, str] | None = None) -> None:
        """`nouns` has the designer's words for declared names."""
        graph = best.graph
        self._nouns = nouns or {}
        self._image = graph.image
        self._dropped = {spaced(it.variable.name) for it in graph.dropped}
        match = replayed(graph, graph.path_to(node))
        # Thousands of these are kept, and a whole match is large.
        self._memory = match.memory[: match.memory[r.STACK]].copy()
        self._events = match.events
        self._site = match.site
        self.seat = match.seat
        self.name = match.site.name
        self.options = match.options()
        self.chances: list[float] = best.policy[
            graph.first_edge[node] : graph.first_edge[node + 1]
        ].tolist()
        self.is_mixed = max(self.chances) < 1
        self._narrator = Narrator(graph.image.program, self.seat)

    def _facts(self, only_piles: bool) -> str:
        """Whatever is not as it was before the rules began."""
        narrator = self._narrator
        memory = self._memory
        skipped = len(self._image.program.numbers) if only_piles else 0
        pairs = list(
            zip(narrator.position(memory), narrator.position(self._image.memory), strict=True)
        )[skipped:]

        def named(seat: int, name: str) -> str:
            noun = self._nouns.get(name, name)
            return noun if seat in (0, self.seat) else words.cell_name(player(seat), noun)

        facts = [
            f"{named(seat, name)} {held}"
            for (seat, name, held), (*_, at_first) in pairs
            if held != at_first and name not in self._dropped and not _ALL_UNSEEN.fullmatch(held)
        ]
        if not only_piles:
            facts += [f"{name} {held}" for name, held in narrator.scratch(memory, self._site)]
        return words.capital("; ".join(facts))

    @cached_property
    def sees(self) -> str:
        return self._facts(only_piles=False) or _AS_AT_THE_START

    @cached_property
    def holds(self) -> str:
        return self._facts(only_piles=True) or self.sees

    @cached_property
    def history(self) -> str:
        """The latest choices that it saw, and what it was shown."""
        told = self._narrator.lines(
            [it for it in self._events if it[0] in (ev.CHOSE, ev.MEMBER, ev.SHOWN, ev.PEEKED)]
        )
        return (
            " ".join(told if len(told) <= _MOST_REMEMBERED else ["…", *told[-_MOST_REMEMBERED:]])
            or "Nothing yet."
        )


def mix_in_words(it: Situation) -> str:
    taken = [(name, share) for name, share in zip(it.options, it.chances, strict=True) if share]
    if len(taken) == 1:
        return taken[0][0]
    return words.series([f"{name} ({words.percent(share)})" for name, share in taken], "or")


def _merged(alike: list[tuple[Situation, float]]) -> tuple[Situation, float]:
    """Their frequencies add up, and weigh their chances."""
    total = sum(times for _, times in alike)
    taken = defaultdict[str, float](float)
    for it, times in alike:
        for option, chance in zip(it.options, it.chances, strict=True):
            taken[option] += chance * times
    merged = copy(alike[0][0])
    merged.options = list(taken)
    merged.chances = [it / total for it in taken.values()]
    merged.is_mixed = any(it.is_mixed for it, _ in alike)
    return merged, total


def _highest(times: Array, most: int) -> list[int]:
    """Their places, in order."""
    return sorted(np.argsort(-times.round(12), kind="stable")[:most].tolist())


def _commonest(best: Best, nouns: Mapping[str, str]) -> list[tuple[Situation, float]]:
    """With how many times a game each comes up, in the order of play."""
    graph = best.graph
    visits = best.flow.visits
    (nodes,) = np.nonzero((graph.actor > CHANCE) & (graph.degree > 1) & (visits > 0))
    _, firsts, places = np.unique(best.situation[nodes], return_index=True, return_inverse=True)
    times = np.bincount(places, visits[nodes])
    # Situations that differ only in what is not told, such as the order of draws, share a row.
    alike = defaultdict[tuple[int, str, str, str], list[tuple[Situation, float]]](list)
    for place in _highest(times, _MOST_REPLAYED):
        it = Situation(best, int(nodes[firsts[place]]), nouns)
        reading = it.seat, it.history if best.is_tree else "", it.sees, it.name
        alike[reading].append((it, float(times[place])))
    rows = list(map(_merged, alike.values()))
    return [rows[n] for n in _highest(np.array([total for _, total in rows]), _MOST_SITUATIONS)]


def _by_holding(found: list[Situation], alt: str) -> list[Exhibit]:
    """A panel for each point in the game, with bars for each holding."""
    panels: dict[str, list[Situation]] = {}
    for it in found:
        panels.setdefault(f"{player(it.seat)}: {it.history}", []).append(it)
    points = tuple(
        Point(it.holds, Value.of(share), name, panel)
        for panel, members in panels.items()
        if len({it.holds for it in members}) == len(members) > 1
        for it in members
        for name, share in zip(it.options, it.chances, strict=True)
        if len(it.options) <= 6
    )
    mixed = next((it.panel for it in points if 0 < float(it.y) < 1), "")
    if not points:
        return []
    return [
        Chart(
            "bars",
            alt,
            "What the player holds",
            "How often to choose it",
            "chance",
            points,
            picker="Who chooses, after what",
            first_panel=mixed,
        )
    ]


def section(results: Results, best: Best) -> Section | None:
    terms = results.spec.vocabulary.terms
    found = _commonest(best, {spaced(name): it.noun for name, it in terms.items()})
    if len(found) < 2:
        return None
    mixing = [it for it in found if it[0].is_mixed]
    steady = [it for it in found if np.count_nonzero(it[0].chances) == 1]
    example = max(mixing or steady or found, key=lambda it: round(it[1], 12))[0]
    sees = example.holds if best.is_tree else example.sees
    answer = "In each of the commonest situations, best play has one choice that it always makes."
    if mixing and best.keeps_secrets:
        answer = "Best play varies its choice at random."
    elif mixing:
        answer = "Some options are equally good, and best play takes them equally often."
    rest = "" if best.is_tree else ", with all else as at the start,"
    who = f"{player(example.seat)} seeing “{words.lower_first(sees)}”{rest}"
    if sees == _AS_AT_THE_START:
        who = f"with everything as it was at the start, {player(example.seat)}"
    answer += f" For example, {who} should choose {mix_in_words(example)}."
    titles = [
        "Player",
        *(["So far"] if best.is_tree else []),
        "Sees",
        "Choice",
        "Best play",
        "Times in a game",
    ]
    rows: Rows = tuple(
        (
            player(it.seat),
            *([it.history] if best.is_tree else []),
            it.sees,
            choice_name(results, it.name),
            mix_in_words(it),
            Value.of(times),
        )
        for it, times in found
    )
    table = Table(
        tuple(map(Column, titles)), rows, "The situations that come up most under best play."
    )
    charts = _by_holding([it for it, _ in found], answer) if best.is_tree else []
    return Section("best-play", "What is the best way to play?", answer, (*charts, table))
