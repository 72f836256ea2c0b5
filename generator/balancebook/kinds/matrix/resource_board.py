"""The board of resources that pays a table."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from balancebook.core.report import Board, Finding, Section, Snippet, Square
from balancebook.core.words import counted, label, plain, series
from balancebook.engines.matrix import bundles
from balancebook.engines.matrix.bundles import Bundle, Wanted
from balancebook.kinds.matrix.results import SEATS, Results


class ResourceBoard:
    def __init__(self, results: Results) -> None:
        spec = results.spec
        assert spec.realise
        self.results = results
        self.names = list(spec.resources)
        self.sizes = (spec.realise.min_pieces, spec.realise.max_pieces)
        self.by_lead = results.total == 0
        first, second = results.tables
        self.places = [(i, j) for i in range(len(first)) for j in range(len(first[0]))]
        self.wanted: list[Wanted] = [
            first[i][j] if self.by_lead else (first[i][j], second[i][j]) for i, j in self.places
        ]
        self.filled = bundles.fill(self.wanted, list(spec.resources.values()), *self.sizes)

    def _typed(self, payoff: Wanted) -> str:
        """The payoff as the design would write it, from the side of `paid_to`."""
        if isinstance(payoff, tuple):
            return f"[{label(payoff[0])}, {label(payoff[1])}]"
        return label(-payoff if self.results.paid else payoff)

    def _misses(self) -> list[str]:
        rows, columns = self.results.options
        return [
            f"{rows[i]} against {columns[j]} ({self._typed(wanted)}; the nearest is {self._typed(filled.pays)})"
            for (i, j), wanted, filled in zip(self.places, self.wanted, self.filled, strict=True)
            if filled.pays != wanted
        ]

    def _bundles_of(self) -> str:
        fewest, most = self.sizes
        pieces = counted(most, "piece")
        return f"bundles of {fewest} to {pieces}" if fewest < most else f"bundles of {pieces}"

    def findings(self) -> Iterator[Finding]:
        if misses := self._misses():
            text = f"No {self._bundles_of()} can make {series(misses, 'or', most=12)}."
            yield Finding("cannot be made", text, "warning")

    def section(self) -> Section:
        results = self.results
        width = len(self.results.options[1])
        squares = [
            Square(
                tuple(
                    (results.players[seat], tuple(self.names[r] for r in filled.bundles[seat]))
                    for seat in SEATS
                ),
                ""
                if filled.pays == wanted
                else f"pays {self._typed(filled.pays)}, not {self._typed(wanted)}",
            )
            for wanted, filled in zip(self.wanted, self.filled, strict=True)
        ]
        exhibit = Board(
            results.players[0],
            results.players[1],
            *results.options,
            tuple(tuple(squares[start : start + width]) for start in range(0, len(squares), width)),
            tuple(
                (name, f"{name} = {label(worth)}") for name, worth in results.spec.resources.items()
            ),
        )
        how = "the difference between them" if self.by_lead else "their worth"
        answer = f"Give each player {self._bundles_of()}, so that {how} is the payoff"
        misses = len(self._misses())
        answer += (
            f"; {counted(misses, 'cell')} can only come near." if misses else " in every cell."
        )
        snippet = Snippet("To paste into a design", self.toml())
        return Section("board", "Which pieces would pay it?", answer, (exhibit, snippet))

    def _formula(self, bundle: Bundle) -> str:
        counts = Counter(self.names[resource] for resource in bundle)
        terms = (f"{n}*{name}" if n > 1 else name for name, n in counts.items())
        return " + ".join(terms) or "0"

    def toml(self) -> str:
        results = self.results
        width = len(results.options[1])

        def quoted(texts: Sequence[str] | str) -> str:
            return json.dumps(texts, ensure_ascii=False)

        def number(text: str) -> str:
            return quoted(text) if "/" in text else text

        cells = [
            quoted([self._formula(bundle) for bundle in filled.bundles]) for filled in self.filled
        ]
        worths = (
            f"{name if name.isascii() else quoted(name)} = {number(plain(worth))}"
            for name, worth in results.spec.resources.items()
        )
        lines = [
            "[analysis.board]",
            'kind = "matrix"',
            f"players = {quoted(results.players)}",
            f"rows = {quoted(results.options[0])}",
            f"columns = {quoted(results.options[1])}",
            f"resources = {{ {', '.join(worths)} }}",
            *(['score = "lead"'] if self.by_lead else []),
            "payoffs = [",
            *(f"  [{', '.join(cells[n : n + width])}]," for n in range(0, len(cells), width)),
            "]",
        ]
        return "\n".join(lines) + "\n"
