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
    suggest,
    toml_string,
)
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import (
    ChoicePlan,
    Declared,
    GameDefinition,
    KeyExpression,
    Pile,
    Preference,
    effect_text,
)
from balancebook.engines.games.rules.names import check_names, expressions_of
from balancebook.engines.games.rules.reader import check_own_name, expression, read_statements
from balancebook.engines.games.rules.statements import Routine
from balancebook.kinds.fields import Scope
from balancebook.kinds.game.figure_inputs import without_figures
from balancebook.language import syntax
from balancebook.language.evaluator import is_standard_die
from balancebook.language.objects import Object, Piece, contents, field_among
from balancebook.sheets.grid import shows_an_error

if TYPE_CHECKING:
    from balancebook.kinds.game.spec import GameSpec


def _at(key: Key, text: str = "") -> Location:
    return Location(Problem("", key=key), text)


class _Reader:
    def __init__(self, spec: "GameSpec", scope: Scope) -> None:
        self.spec = spec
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
            for name, start in starts.items():
                with self.problems.at(key, name):
                    if check_own_name(name) in found:
                        raise refuse(f"`{name}` is already on the table", "rename one")
                    if key == "table" and isinstance(start, Pile) and start.seen_by == "owner":
                        hint = 'write "everyone" or "nobody", or declare it under `player`'
                        raise refuse("a pile on the table has no owner", hint, ("seen_by",))
                    found[name] = Declared(start, key == "player")
        return found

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
        game = GameDefinition(
            spec.players,
            self.declared(),
            *self.routines(),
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
            outer={},
        )
        self.problems.stop_if_any()
        return game

    def outer(self, game: GameDefinition) -> dict[str, Object]:
        """What the game names. A component is also named by the name of one of its pieces."""
        parts = [(part, at) for node, at, _ in expressions_of(game) for part in syntax.walk(node)]
        names = {it.name: at for it, at in parts if isinstance(it, syntax.Name)}
        names = {st.name_set_by(it): it.at for it in game.statements()} | names
        found = {}
        for name, at in names.items():
            if name not in game.declared and (name in self.scope.names or is_standard_die(name)):
                try:
                    found[name] = self.scope.evaluate(name)
                except DesignError as error:
                    raise DesignError(at.placed(error)) from None
        held = {it.label for it in _pieces(replace(game, outer=found))}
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

    def effects(self, game: GameDefinition) -> dict[str, dict[str, Routine]]:
        found = {field: dict(routines) for field, routines in game.effects.items()}
        for field, it in {
            it.field: it for it in game.statements() if isinstance(it, st.Do)
        }.items():
            routines = found.setdefault(field, {})
            for piece in _pieces(game):
                with self.problems.at():
                    if (text := effect_text(piece, field)) and text not in routines:
                        routines[text] = self.effect(game, piece, it, text)
                        self.note_labels(routines[text].body)
        self.problems.stop_if_any()
        return found

    def effect(self, game: GameDefinition, piece: Piece, do: st.Do, text: str) -> Routine:
        place = self.scope.place_of(piece, field_among(do.field, piece.fields) or do.field)
        at = Location(place or do.at.place, owner=piece.label)
        try:
            if shows_an_error(text):  # it would pass for a comment
                raise refuse(f"this cell holds {text}", "mend it, and save the file")
            return Routine(at, "", ("this",), read_statements(text, at, game.rules))
        except DesignError as error:
            raise DesignError(at.placed(error)) from None

    def check_fields(self, game: GameDefinition) -> None:
        fields = {name: None for piece in _pieces(game) for name in piece.fields}
        for it in game.statements():
            if isinstance(it, st.Do) and not field_among(it.field, fields):
                hint = suggest(it.field, fields) or "give a pile a `holds`"
                self.problems.record(it.at.error(f"no piece has a field `{it.field}`", hint))
        self.problems.stop_if_any()


def _pieces(game: GameDefinition) -> Iterator[Piece]:
    holds = (it.start.holds for it in game.declared.values() if isinstance(it.start, Pile))
    for obj in (*holds, *game.outer.values()):
        yield from (it for it in contents(obj) if isinstance(it, Piece))


def _read(reader: _Reader) -> GameDefinition:
    game = reader.own_keys()
    # An effect may name another component, whose pieces have effects of their own.
    while True:
        game = replace(game, outer=reader.outer(game))
        if (effects := reader.effects(game)) == game.effects:
            break
        game = replace(game, effects=effects)
    game = without_figures(game, reader.scope)
    reader.check_fields(game)
    check_names(game, reader.scope.names)
    return game


def definition_of(spec: "GameSpec", scope: Scope) -> GameDefinition:
    """Raises DesignError with every mistake found."""
    reader = _Reader(spec, scope)
    try:
        return _read(reader)
    except DesignError as error:
        raise DesignError(map(reader.with_list_hint, error.problems)) from None
