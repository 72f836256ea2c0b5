"""Read a game's keys as a definition, with the params, components and effects that they lead to."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from balancebook.core.errors import (
    DesignError,
    Key,
    Problem,
    Problems,
    refuse,
    toml_string,
)
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import set_up
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import (
    ELIMINATED,
    ROLE,
    ChoicePlan,
    Declared,
    GameDefinition,
    KeyExpression,
    Pile,
    Preference,
)
from balancebook.engines.games.rules.names import check_names, expressions_of, pieces_of
from balancebook.engines.games.rules.reader import check_own_name, expression, read_statements
from balancebook.engines.games.rules.rosters import Roster
from balancebook.engines.games.rules.statements import Routine
from balancebook.engines.games.rules.story_lines import without_story
from balancebook.kinds.fields import Scope
from balancebook.kinds.game.effects import check_fields, with_effects
from balancebook.kinds.game.figure_inputs import without_figures
from balancebook.language import syntax
from balancebook.language.boards.calls import ATLAS
from balancebook.language.evaluator import is_standard_die
from balancebook.language.functions import traits_of
from balancebook.language.objects import Object, Piece, contents

if TYPE_CHECKING:
    from balancebook.kinds.game.spec import GameSpec


def _at(key: Key, text: str = "") -> Location:
    return Location(Problem("", key=key), text)


class _Reader:
    def __init__(self, spec: "GameSpec", scope: Scope, plain: GameDefinition | None) -> None:
        self.spec = spec
        self.plain = plain
        self.has_story = False
        self.scope = scope
        self.problems = Problems()
        self.labels = {"Pass"}  # of the options read so far

    def written(self, text: str, *key: str | int) -> KeyExpression:
        at = _at(key, text)
        try:
            return KeyExpression(expression(text), at)
        except DesignError as error:
            self.problems.extend(at.placed(error))
            return KeyExpression(syntax.Name(""), at)

    def preference(self, text: str, *key: str | int) -> Preference:
        option, has_condition, condition = text.partition(" if ")
        tree = self.written(condition, *key).tree if has_condition else None
        return Preference(option.strip(), tree, _at(key, text))

    def plan(self, given: str | tuple[str, ...], *key: str) -> ChoicePlan:
        if isinstance(given, str):
            return self.written(given, *key)
        return tuple(self.preference(text, *key, n) for n, text in enumerate(given))

    def declared(self) -> dict[str, Declared]:
        found: dict[str, Declared] = {}
        for key, starts in (("table", self.spec.table), ("player", self.spec.player)):
            for name, declared in starts.items():
                with self.problems.at(key, name):
                    if check_own_name(name) in found:
                        raise refuse(f"`{name}` is already on the table", "rename one")
                    pile = declared.start
                    if key == "table" and isinstance(pile, Pile) and pile.seen_by == "owner":
                        hint = 'write "everyone" or "nobody", or declare it under `player`'
                        raise refuse("a pile on the table has no owner", hint, ("seen_by",))
                    found[name] = replace(declared, is_personal=key == "player")
        if roles := self.spec.roles:
            with self.problems.at("roles"):
                if ROLE in found:
                    raise refuse(
                        f"`{ROLE}` is already declared", f"remove that `{ROLE}`, or rename it"
                    )
                if roles.size < self.spec.players:
                    message = f"there are {roles.size:,} roles for {self.spec.players} players"
                    raise refuse(message, "add roles, or give some a `count`")
            found[set_up.OTHER_ROLES] = Declared(Pile(roles, "everyone", says_who_sees=True))
            found[ROLE] = Declared(0, is_personal=True, one_of=Roster.of("the roles", roles))
        return found

    def key_of(self, name: str) -> tuple[str, str]:
        return "player" if name in self.spec.player else "table", name

    def set_up(self, declared: dict[str, Declared]) -> Iterator[st.Statement]:
        if self.spec.roles:
            yield set_up.dealing_roles(_at(("roles",), "roles"))
        for name, it in declared.items():
            written = self.written(it.formula, *self.key_of(name)) if it.formula else None
            if written or set_up.is_filled_in_play(it):
                yield set_up.starting(name, it, written, _at(self.key_of(name), it.formula or name))

    def mark_starts(self, declared: dict[str, Declared]) -> dict[tuple[str, str], KeyExpression]:
        piles = {name: it.start for name, it in declared.items() if isinstance(it.start, Pile)}
        return {
            (name, mark): self.written(it.start, *self.key_of(name), "marks", mark)
            for name, pile in piles.items()
            for mark, it in pile.marks.items()
        }

    def note_labels(self, block: st.Block) -> None:
        self.labels |= {it.label for it in st.walk(block) if isinstance(it, st.Branch) and it.label}

    def with_list_hint(self, problem: Problem) -> Problem:
        """A strategy that names an option outside a list is read as a formula, and fails as one."""
        match problem.key:
            case ("strategy", str(name), str(choice)):
                plan = self.spec.strategy[name][choice]
            case _:
                return problem
        if not isinstance(plan, str) or problem.message.startswith("the rules have no choice"):
            return problem
        options = set(self.labels)
        for component in self.scope.components:
            with suppress(DesignError):
                pieces = contents(self.scope.evaluate(component))
                options |= {it.label for it in pieces if isinstance(it, Piece)}
        if (option := plan.partition(" if ")[0].strip()) not in options:
            return problem
        message = f"`{option}` is an option, and a strategy names options in a list"
        return replace(problem, message=message, hint=f"write `[{toml_string(plan)}]`")

    def routines(self) -> tuple[Routine, dict[str, Routine]]:
        at = _at(("rules",))
        rules = dict[str, Routine]()
        block: st.Block = ()
        with self.problems.at():
            try:
                if not (block := read_statements(self.spec.rules, at)):
                    raise refuse("there are no rules", "start with `take turns:`")
            except DesignError as error:
                raise DesignError(at.placed(error)) from None
        self.has_story = any(isinstance(it, st.Say) for it in st.walk(block))
        block = block if self.plain else without_story(block)
        self.note_labels(block)
        for it in block:
            if isinstance(it, Routine) and rules.setdefault(it.name, it) is not it:
                self.problems.record(it.at.error("another rule has this name", "rename one"))
        return Routine(at, "", (), tuple(it for it in block if not isinstance(it, Routine))), rules

    def own_keys(self) -> GameDefinition:
        spec = self.spec
        score = self.spec.score
        keys = (
            [(score, "score")]
            if isinstance(score, str)
            else [(it, "score", n) for n, it in enumerate(score)]
        )
        declared = self.declared()
        main, rules = self.routines()
        game = GameDefinition(
            spec.players,
            declared,
            replace(main, body=(*self.set_up(declared), *main.body)),
            rules,
            effects={},
            scores=tuple(self.written(*it) for it in keys),
            team=self.written(spec.team, "team") if spec.team else None,
            asks={name: self.written(text, "ask", name) for name, text in spec.ask.items()},
            strategies={
                name: {
                    choice: self.plan(it, "strategy", name, choice) for choice, it in plans.items()
                }
                for name, plans in spec.strategy.items()
            },
            outer=dict(set_up.objects_for(declared)),
            mark_starts=self.mark_starts(declared),
            roles=declared[ROLE].one_of if spec.roles else None,
            has_story=self.has_story,
        )
        self.problems.stop_if_any()
        return game

    def outer(self, game: GameDefinition) -> dict[str, Object]:
        """What the game names. A component is also named by the name of one of its pieces."""
        parts = [(part, at) for node, at, _ in expressions_of(game) for part in syntax.walk(node)]
        names = {it.name: at for it, at in parts if isinstance(it, syntax.Name)}
        names = {st.name_set_by(it): it.at for it in game.statements()} | names
        if any(
            traits_of(it).needs_atlas and syntax.called(it) not in game.rules for it, _ in parts
        ):
            names[ATLAS] = game.main.at
        # Pieces go in this order, which a name in a `say` must not change.
        found = dict(self.plain.outer if self.plain else set_up.objects_for(game.declared))
        for name, at in names.items():
            if name not in game.declared and (name in self.scope.names or is_standard_die(name)):
                try:
                    found[name] = self.scope.evaluate(name)
                except DesignError as error:
                    raise DesignError(at.placed(error)) from None
        held = {it.label for it in pieces_of(replace(game, outer=found))}
        texts = {
            it.value
            for it, _ in parts
            if isinstance(it, syntax.Constant) and isinstance(it.value, str)
        } - held
        for name in self.scope.components if texts else ():
            with suppress(DesignError):
                if any(
                    isinstance(it, Piece) and it.label in texts
                    for it in contents(self.scope.evaluate(name))
                ):
                    # The space keeps it apart from any name in the rules.
                    found[f"{name} "] = self.scope.evaluate(name)
        return found


def _with_eliminated(game: GameDefinition) -> GameDefinition:
    """A game that has no `eliminate` may still ask who is `eliminated`."""
    eliminates = next((it for it in game.statements() if isinstance(it, st.Eliminate)), None)
    parts = (part for node, _, _ in expressions_of(game) for part in syntax.walk(node))
    if eliminates and ELIMINATED in game.declared:
        hint = f"remove your own `{ELIMINATED}`, since `eliminate` keeps it"
        raise eliminates.at.error(f"`{ELIMINATED}` is already declared", hint)
    is_taken = (
        ELIMINATED in game.declared
        or ELIMINATED in game.outer
        or any(ELIMINATED in game.scratch_names(it) for it in game.routines)
        or any(ELIMINATED in it.fields for it in pieces_of(game))
    )
    is_read = any(
        isinstance(it, syntax.Name | syntax.Field) and it.name == ELIMINATED for it in parts
    )
    if not eliminates and (is_taken or not is_read):
        return game
    declared = game.declared | {ELIMINATED: Declared(0, is_personal=True)}
    return replace(game, declared=declared, can_eliminate=True)


def _read(reader: _Reader) -> GameDefinition:
    game = reader.own_keys()
    # An effect may name another component, whose pieces have effects of their own.
    while True:
        named = replace(game, outer=reader.outer(game))
        if (game := with_effects(named, reader.scope, bool(reader.plain))) is named:
            break
    reader.note_labels(tuple(game.routines))
    game = without_figures(_with_eliminated(game), reader.scope)
    check_fields(game)
    check_names(game, reader.scope.names - {ATLAS})
    return game


def definition_of(
    spec: "GameSpec", scope: Scope, plain: GameDefinition | None = None
) -> GameDefinition:
    """Raises DesignError with every mistake found. It has no `say`, unless it is given the `plain` one."""
    reader = _Reader(spec, scope, plain)
    try:
        return _read(reader)
    except DesignError as error:
        raise DesignError(map(reader.with_list_hint, error.problems)) from None
