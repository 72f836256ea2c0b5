"""Everything that makes one game: what is on the table, the rules, the score and the strategies."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

from balancebook.core.errors import DesignError
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.statements import Routine
from balancebook.language import syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.functions import FUNCTIONS
from balancebook.language.objects import Object, Piece, Pool, field_among, interpreted
from balancebook.language.syntax import Node

SeenBy = Literal["everyone", "owner", "nobody"]
SEAT_NAMES = ("me", "left", "right", "others")
BUILT_IN = (*SEAT_NAMES, "everyone", "players")


@dataclass(frozen=True)
class Pile:
    holds: Pool
    seen_by: SeenBy
    says_who_sees: bool  # `seen_by` was written, and is not just the default


@dataclass(frozen=True)
class Declared:
    start: int | tuple[int, ...] | Pile
    is_personal: bool  # each player has one


@dataclass(frozen=True)
class KeyExpression:
    """An expression from a key of the analysis."""

    tree: Node
    at: Location


@dataclass(frozen=True)
class Preference:
    """One entry of a strategy's list."""

    option: str
    condition: Node | None
    at: Location


# How a strategy makes one choice: by a list, or by rating each option.
ChoicePlan = tuple[Preference, ...] | KeyExpression


def expressions_in_plan(plan: ChoicePlan) -> list[Node]:
    if isinstance(plan, KeyExpression):
        return [plan.tree]
    return [entry.condition for entry in plan if entry.condition]


def effect_text(obj: Object, field: str) -> str:
    """The statements in a piece's field. A blank, a dash or a 0 has none."""
    if not isinstance(obj, Piece) or not field_among(field, obj.fields):
        return ""
    found = obj.get(field)
    return "" if interpreted(found) == 0 else str(found).strip()


@dataclass(frozen=True)
class GameDefinition:
    players: int
    declared: dict[str, Declared]
    main: Routine
    rules: dict[str, Routine]
    effects: dict[str, dict[str, Routine]]  # by field, and then by the text in it
    scores: tuple[KeyExpression, ...]
    team: KeyExpression | None
    asks: dict[str, KeyExpression]
    strategies: dict[str, dict[str, ChoicePlan]]
    outer: dict[str, Object]  # the params, components and dice that any of this names

    @cached_property
    def routines(self) -> list[Routine]:
        effects = (it for by_text in self.effects.values() for it in by_text.values())
        return [self.main, *self.rules.values(), *effects]

    def statements(self) -> Iterator[st.Statement]:
        return (it for routine in self.routines for it in st.walk(routine.body))

    @cached_property
    def has_turns(self) -> bool:
        return any(
            isinstance(it, st.Seats) and it.form != "each player" for it in self.statements()
        )

    @cached_property
    def rules_change_player(self) -> bool:
        inner = (it for routine in self.routines[1:] for it in st.walk(routine.body))
        return any(isinstance(it, st.Seats | st.As) for it in inner)

    @cached_property
    def has_hidden_piles(self) -> bool:
        starts = (it.start for it in self.declared.values())
        return any(isinstance(it, Pile) and it.seen_by != "everyone" for it in starts)

    def pile(self, name: str) -> Pile | None:
        start = self.declared[name].start if name in self.declared else None
        return start if isinstance(start, Pile) else None

    def scratch_names(self, routine: Routine) -> set[str]:
        statements = list(st.walk(routine.body))
        names = set(map(st.name_set_by, statements)) - {""}
        return {
            *routine.parameters,
            *(names | self.label_names(routine)) - {*self.declared, *self.outer},
        }

    def label_names(self, routine: Routine) -> set[str]:
        """The choices between labels that leave their label in NAME, because nothing else has that name."""
        if routine not in self._label_names:
            self._label_names[routine] = self._unused_choice_names(routine)
        return self._label_names[routine]

    @cached_property
    def _label_names(self) -> dict[Routine, set[str]]:
        return {}

    def _unused_choice_names(self, routine: Routine) -> set[str]:
        statements = list(st.walk(routine.body))
        taken = {*map(st.name_set_by, statements), *routine.parameters, *self.declared, *self.outer}
        return {it.name for it in statements if isinstance(it, st.ChooseLabel)} - {
            *taken,
            *BUILT_IN,
        }

    def constant(self, node: Node, scratch: Collection[str]) -> Object | None:
        """Its value, if that is the same throughout every play."""
        known = {"players": Fraction(self.players), **self.outer}
        for part in syntax.walk(node):
            if isinstance(part, syntax.Name):
                if part.name in scratch or part.name in self.declared or part.name not in known:
                    return None
            elif isinstance(part, syntax.Call):
                name = syntax.called(part)
                if name in self.rules or name not in FUNCTIONS or FUNCTIONS[name].needs_chance:
                    return None
        try:
            return Evaluator(known.__getitem__).evaluate(node)
        except DesignError:
            return None

    @cached_property
    def _rolling_functions(self) -> set[str]:
        calls = {
            name: set(map(syntax.called, syntax.walk(it.formula)))
            for name, it in self.rules.items()
            if it.formula
        }
        found = {"roll"}
        while more := {name for name, called in calls.items() if called & found} - found:
            found |= more
        return found

    def rolls_itself(self, node: Node) -> bool:
        return syntax.called(node) in self._rolling_functions

    def may_roll(self, node: Node) -> bool:
        return any(map(self.rolls_itself, syntax.walk(node)))

    def is_condition(self, node: Node) -> bool:
        """Whether it gives a yes or a no, whichever way its `if`s go."""
        waiting = [node]
        functions = set()
        while waiting:
            match part := waiting.pop():
                case syntax.Comparison() | syntax.Unary("not") | syntax.Binary("and" | "or"):
                    pass
                case syntax.Constant() if part.is_truth:
                    pass
                case syntax.Field(_, "won") if "won" not in self.declared:
                    pass
                case syntax.Conditional(_, then, otherwise):
                    waiting += [then, otherwise]
                case _:
                    if not (rule := self.rules.get(syntax.called(part))) or not rule.formula:
                        return False
                    if rule.name not in functions:
                        functions.add(rule.name)
                        waiting.append(rule.formula)
        return True
