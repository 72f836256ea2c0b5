"""Everything that makes one game: what is on the table, the rules, the score and the strategies."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal

from balancebook.core.errors import DesignError
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.rosters import Roster
from balancebook.engines.games.rules.statements import Routine
from balancebook.language import syntax
from balancebook.language.boards.calls import ATLAS, all_given_atlas, needs_atlas
from balancebook.language.evaluator import Evaluator
from balancebook.language.functions import FUNCTIONS
from balancebook.language.objects import Object, Piece, Pool, field_among, interpreted
from balancebook.language.syntax import Node

SeenBy = Literal["everyone", "owner", "nobody"]
SEAT_NAMES = ("me", "left", "right", "others")
BUILT_IN = (*SEAT_NAMES, "everyone", "players", "none")


# Only a game has these.
GAME_FUNCTIONS = {"seat": "seat(2)", "top": "top(deck, 3)", "owner": "owner(piece)"}
ROLE = "role"
ROLE_EFFECT = "effect"
# Each player's holds 0, or else 1 if they were the first to go out, 2 if the next, and so on.
ELIMINATED = "eliminated"


@dataclass(frozen=True)
class Mark:
    start: str  # a formula
    one_of: Roster | None = None


@dataclass(frozen=True)
class Pile:
    holds: Pool
    seen_by: SeenBy
    says_who_sees: bool  # `seen_by` was written, and is not just the default
    is_ordered: bool = False
    marks: dict[str, Mark] = field(default_factory=dict)
    active: str = ""  # the field whose `when` and `adjust` are in force
    most: int = 0  # if it was written

    @property
    def has_slots(self) -> bool:
        """Whether each of its pieces has a place of its own. Set-up statements fill such a pile."""
        return self.is_ordered or bool(self.marks or self.active)

    @property
    def is_lazy(self) -> bool:
        """Whether a shuffle is settled only as its pieces are looked at."""
        return self.is_ordered and self.seen_by == "nobody"


@dataclass(frozen=True)
class Declared:
    start: int | tuple[int, ...] | Pile  # with `per`, a number for each piece
    is_personal: bool = False  # each player has one
    per: Roster | None = None
    one_of: Roster | None = None  # it holds 0 for none, or else a place from 1
    formula: str = ""  # for its start or its `holds`, if that is worked out as the game begins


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
    # By field, and then by the text in it: each `when` and `adjust`.
    lasting: dict[str, dict[str, tuple[st.Lasting, ...]]] = field(default_factory=dict)
    mark_starts: dict[tuple[str, str], KeyExpression] = field(
        default_factory=dict
    )  # by pile and mark
    roles: Roster | None = None
    can_eliminate: bool = False
    has_story: bool = False  # a `say` was left out of it

    @cached_property
    def routines(self) -> list[Routine]:
        effects = (it for by_text in self.effects.values() for it in by_text.values())
        return [self.main, *self.rules.values(), *effects, *self._lasting]

    @cached_property
    def _lasting(self) -> list[st.Lasting]:
        return [it for by_text in self.lasting.values() for own in by_text.values() for it in own]

    @cached_property
    def _lasting_by_name(self) -> dict[tuple[str, bool], list[st.Lasting]]:
        found: dict[tuple[str, bool], list[st.Lasting]] = {}
        for it in self._lasting:
            found.setdefault((it.name, bool(it.formula)), []).append(it)
        return found

    def listeners(self, event: str) -> list[st.Lasting]:
        return self._lasting_by_name.get((event, False), [])

    def adjustments(self, formula: str) -> list[st.Lasting]:
        return self._lasting_by_name.get((formula, True), [])

    @cached_property
    def announcers(self) -> dict[str, Routine]:
        """For each event, the routine that takes its values and calls its listeners."""
        found: dict[str, Routine] = {}
        for it in self.statements():
            if isinstance(it, st.Announce) and it.event not in found:
                names = tuple(f"value {n + 1}" for n in range(len(it.arguments)))
                found[it.event] = Routine(it.at, it.event, names, ())
        return found

    @cached_property
    def piles(self) -> dict[str, Pile]:
        return {name: it.start for name, it in self.declared.items() if isinstance(it.start, Pile)}

    @property
    def objects(self) -> list[Object]:
        """All that may hold pieces. Pieces go in the order in which these first have them."""
        holders: list[Declared | Mark] = [*self.declared.values(), *self.marks.values()]
        rosters = [*(it.per for it in self.declared.values()), *(it.one_of for it in holders)]
        holds = (it.holds for it in self.piles.values())
        return [*holds, *self.outer.values(), *(it.pool for it in rosters if it)]

    @cached_property
    def marks(self) -> dict[str, Mark]:
        """Of all the piles."""
        return {name: it for pile in self.piles.values() for name, it in pile.marks.items()}

    @cached_property
    def secret_marks(self) -> set[str]:
        return {name for it in self.piles.values() if it.seen_by != "everyone" for name in it.marks}

    def is_pile(self, node: Node) -> bool:
        """Whether it names whole piles, as `hand`, `everyone.hand` and `stack[town]` do."""
        base, index = st.indexed(node)
        name = base.name if isinstance(base, syntax.Name | syntax.Field) else ""
        return name in self.piles and (index is None or bool(self.declared[name].per))

    def place_in_pile(self, node: Node) -> tuple[Node, Node] | None:
        """The pile and the number, of `deck[1]` or `top(deck, 3)`."""
        name = syntax.called(node)
        parts = syntax.children(node)
        if (
            name not in ("nth", "top")
            or name in self.rules
            or len(parts) != 2
            or self.is_pile(node)
        ):
            return None
        return (parts[0], parts[1]) if self.is_pile(parts[0]) else None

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
        return bool(self._lasting) or any(isinstance(it, st.Seats | st.As) for it in inner)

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
            tree = all_given_atlas(node) if ATLAS in known and needs_atlas(node) else node
            return Evaluator(known.__getitem__).evaluate(tree)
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
                case syntax.Call(syntax.Name(name)) if (
                    name in ("joined", syntax.IS) and name not in self.rules
                ):
                    pass
                case syntax.Field(_, name) if name == ELIMINATED and self.can_eliminate:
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
                    if self.adjustments(rule.name):
                        return False
                    if rule.name not in functions:
                        functions.add(rule.name)
                        waiting.append(rule.formula)
        return True
