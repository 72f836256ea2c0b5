"""Say which pieces, spaces and roles are out of line."""

from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import median

from balancebook.core import words
from balancebook.core.lazy import lazy
from balancebook.core.report import Standing
from balancebook.engines.games.league.edges import ways
from balancebook.engines.games.league.edges.estimates import PieceRecord
from balancebook.engines.games.league.edges.ways import Way
from balancebook.engines.games.rules.set_up import OTHER_ROLES
from balancebook.kinds.game.pieces.outliers import Comparison, Member, compare_family
from balancebook.kinds.game.results import Results

# The least gaps that are worth naming, in standard deviations of the result. For wins, 0.1 is 5 points.
_LEAST_FOR_A_COPY = 0.05
_LEAST_FOR_A_HOLDER = 0.12  # of all the copies that it gets in a game
_LEAST_FOR_A_ROLE = 0.16
_WITH_NO_COST = 1.3  # times as much
_MORE_WANTED = 1.2
_NEARLY_ALWAYS = 0.8
_FEWEST_IN_A_FAMILY = 3
SELDOM = 0.03  # of the times that it is on offer


@dataclass(frozen=True)
class Judged:
    record: PieceRecord
    name: str
    cost: float | None
    comparison: Comparison | None = None

    @property
    def side(self) -> int:
        return self.comparison.side if self.comparison else 0

    @property
    def is_in_use(self) -> bool:
        record = self.record
        return not record.way.is_a_choice or record.taken >= SELDOM * record.offered


@dataclass(frozen=True)
class Family:
    way: Way
    prices: list[str]  # the fields that add up to a piece's cost
    pieces: list[Judged]


class Judgement:
    def __init__(self, results: Results) -> None:
        self.results = results
        self._program = results.program

    @lazy
    def families(self) -> list[Family]:
        """In order of their way's precedence, and then of size."""
        by_way = defaultdict(list)
        for it in self.results.pieces:
            if it.way.name != OTHER_ROLES:
                by_way[it.way].append(it)
        comparisons = sum(map(len, by_way.values()))
        found = [self._family(way, it, comparisons) for way, it in by_way.items()]
        return sorted(found, key=lambda it: (it.way.precedence, -len(it.pieces)))

    def _family(self, way: Way, records: list[PieceRecord], comparisons: int) -> Family:
        program = self._program
        prices = ways.price_fields(program, [it.label for it in records])

        def cost(label: int) -> float | None:
            amounts = ways.amounts_of(program, label)
            return float(sum(amounts.get(it, 0) for it in prices)) if prices else None

        pieces = [Judged(it, program.labels[it.label], cost(it.label)) for it in records]
        scale = self.results.league.edges.spread * (1 if prices else _WITH_NO_COST)

        def least(it: PieceRecord) -> float:
            return scale * max(_LEAST_FOR_A_COPY, _LEAST_FOR_A_HOLDER / it.copies)

        def member(it: Judged) -> Member:
            edge = it.record.edge
            ends = float(edge) - it.record.luck, float(edge) + it.record.luck
            amounts = ways.amounts_of(program, it.record.label)
            scores = any(amounts.get(name, 0) > 0 for _, name in program.scored_piles)
            paid = sorted(amounts.pop(name, 0) for name in prices)
            numbers = (*paid, *sorted(amounts.items()))
            value = replace(edge, interval=ends)
            return Member(it.name, value, least(it.record), it.cost, numbers, scores, it.is_in_use)

        members = [member(it) for it in pieces if it.record.edge.number is not None]
        if len(members) < _FEWEST_IN_A_FAMILY:
            return Family(way, prices, pieces)
        compared = {it.member.name: it for it in compare_family(members, comparisons)}
        pieces = [replace(it, comparison=compared.get(it.name)) for it in pieces]
        return Family(way, prices, [self._unless_excused(it, pieces) for it in pieces])

    def _unless_excused(self, piece: Judged, family: list[Judged]) -> Judged:
        if not piece.comparison or not piece.side:
            return piece
        is_known = not piece.record.way.is_a_choice or self.results.league.losses.beats_random
        # A card that is nothing but its number is meant to differ from the next.
        is_a_rank = piece.cost is not None and piece.name == words.label(Fraction(piece.cost))
        if is_known and not is_a_rank and not self._is_excused(piece, family):
            return piece
        return replace(piece, comparison=replace(piece.comparison, is_clear=False))

    def _is_excused(self, piece: Judged, family: list[Judged]) -> bool:
        if piece.side > 0:
            return self._is_meant_to_be_best(piece, family)
        return self._has_its_use(piece)

    def _is_meant_to_be_best(self, piece: Judged, family: list[Judged]) -> bool:
        """As the dearest prize is, or the only way to score, or an action that leaves room for others."""
        way = piece.record.way
        if way.how == "act":
            rest = [it for it in family if it.side <= 0]
            crowds_out = len(rest) >= 2 and not any(map(self._has_its_use, rest))
            scores_without = self.results.league.losses.scores_without
            return not crowds_out or not scores_without((way.name, piece.name))
        if way.is_a_choice and piece.cost is None:
            # A piece of a set gains much when it is taken, but is then no more wanted than others.
            rates = [it.record.taken / it.record.offered for it in family if it.side <= 0]
            if piece.record.taken / piece.record.offered < min(
                _MORE_WANTED * median(rates), _NEARLY_ALWAYS
            ):
                return True
        is_a_prize = any(it.top_prize == piece.name for it in self._program.sites.values())
        return is_a_prize and all((it.cost or 0) <= (piece.cost or 0) for it in family)

    def _has_its_use(self, piece: Judged) -> bool:
        """It is taken at times, as a counter is. A piece that is dealt has no such excuse."""
        way = piece.record.way
        return way.is_a_choice and (
            piece.is_in_use or self.is_taken_by_a_stronger_bot((way.name, piece.name))
        )

    def is_taken_by_a_stronger_bot(self, option: tuple[str, str | int]) -> bool:
        results = self.results
        if results.context.request.standings:  # it is a quick trial, in which no other bot plays
            return False
        stronger = {it.stand_in for it in results.upsets} | {"best" if results.best else ""}
        picks = (results.play(bot).picked.get(option) for bot in sorted(stronger - {""}))
        return any(it and float(it) >= SELDOM for it in picks)

    @lazy
    def named(self) -> list[Judged]:
        """Those that are too strong and then too weak, the furthest out first. A weak action is a dud."""
        pieces = (it for family in self.families for it in family.pieces)
        found = [it for it in pieces if it.side > 0 or (it.side and it.record.way.how != "act")]
        return sorted(
            found, key=lambda it: (-it.side, -abs(it.comparison.excess if it.comparison else 0))
        )

    @lazy
    def roles(self) -> list[Comparison]:
        """With the strongest bot, and the furthest out first."""
        results = self.results
        shares = {it: results.role_figure(results.strongest, it) for it in self._program.roles}
        members = [
            Member(name, it, _LEAST_FOR_A_ROLE / 2)
            for name, it in shares.items()
            if it.number is not None
        ]
        if results.is_one_side and results.spec.aim != "win":
            return []
        found = compare_family(members, len(members)) if members else []
        return sorted(found, key=lambda it: (-it.side, -abs(it.excess)))

    def _levers(self, name: str, prices: list[str]) -> dict[str, int]:
        label = self._program.labels.index(name)
        amounts = ways.amounts_of(self._program, label)
        # One price does as well as another, so the highest stands for them all.
        dearest = max(prices, key=lambda it: amounts.get(it, 0), default="")
        found = {it: 1 for it in amounts if it not in prices}
        return {dearest: -1, **found} if dearest else found

    def piece_standings(self) -> dict[str, Standing]:
        return {
            it.name: Standing(
                "edge",
                "learner",
                it.record.edge,
                it.comparison.expected,
                it.comparison.excess,
                it in self.named,
                self._levers(it.name, family.prices),
            )
            for family in self.families
            for it in family.pieces
            if it.comparison
        }

    def role_standings(self) -> dict[str, Standing]:
        return {
            it.member.name: Standing(
                "role_share",
                self.results.strongest,
                it.member.value,
                it.expected,
                it.excess,
                bool(it.side),
                self._levers(it.member.name, []),
            )
            for it in self.roles
        }

    @property
    def outliers(self) -> tuple[str, ...]:
        roles = [it.member.name for it in self.roles if it.side]
        return (*roles, *(it.name for it in self.named))
