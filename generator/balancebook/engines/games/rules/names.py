"""Check that every name and call in a game stands for something."""

from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter

from balancebook.core.errors import DesignError, Problems, closest, refuse, suggest
from balancebook.core.words import counted
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import (
    BUILT_IN,
    GAME_FUNCTIONS,
    GameDefinition,
    KeyExpression,
)
from balancebook.engines.games.rules.statements import Routine
from balancebook.language import syntax
from balancebook.language.functions import FUNCTIONS, function_for, function_names
from balancebook.language.objects import Piece, contents
from balancebook.language.syntax import Node

_DEEPEST_FUNCTIONS = 200  # levels of expression, through all the functions that one calls


def _unknown(name: str, known: Collection[str], game: GameDefinition) -> DesignError:
    if name == "all":
        hint = "write `move all from PILE to PILE`, or `remove all from PILE`"
        return refuse("only `move` and `remove` take `all`", hint)
    if name == "role":
        return refuse("nobody has a `role`", 'deal each player one with `roles = "COMPONENT"`')
    if (
        name in game.rules
        or (name in FUNCTIONS and not FUNCTIONS[name].needs_atlas)
        or name == "seat"
    ):
        return refuse(f"`{name}` needs brackets", f"write `{name}(…)`")
    if any(name in game.scratch_names(it) for it in game.routines):
        hint = "pass it to the rule, or declare it under `table` or `player`"
        return refuse(f"`{name}` is a scratch name of other rules, and cannot be read here", hint)
    hint = f"declare it under `table` or `player`, or for text write `'{name}'`"
    if meant := closest(name, sorted(known), cutoff=0.7):
        hint = f"did you mean `{meant}`?"
    return refuse(f"unknown name `{name}`", hint)


def _check_arguments(rule: Routine, given: int) -> None:
    if given != len(rule.parameters):
        message = (
            f"`{rule.name}` takes {counted(len(rule.parameters), 'argument')}, and is given {given}"
        )
        raise refuse(message, f"write `{rule.name}({', '.join(rule.parameters)})`")


def _check_call(call: syntax.Call, game: GameDefinition) -> None:
    name = syntax.called(call)
    if rule := game.rules.get(name):
        if rule.formula is None:
            hint = f"follow it on a line of its own, or define it as `rule {name}(…) = EXPRESSION`"
            raise refuse(f"the rule `{name}` gives no value", hint)
        _check_arguments(rule, -1 if call.named else len(call.arguments))
    elif usage := GAME_FUNCTIONS.get(name):
        if len(call.arguments) != 1 + usage.count(",") or call.named:
            raise refuse(f"`{name}` has the wrong arguments", f"write `{usage}`")
    elif name == "deal":
        raise refuse("a game cannot `deal`", "write `draw N from PILE to PILE as NAME`")
    elif name and name not in FUNCTIONS:
        raise refuse(
            f"there is no function `{name}`",
            suggest(name, [*game.rules, *GAME_FUNCTIONS, *function_names(True)]),
        )
    else:
        function_for(call)


def _check_statement(it: st.Statement, routine: Routine, game: GameDefinition) -> None:
    name = st.name_set_by(it)
    if isinstance(it, st.Assign) and isinstance(base := st.indexed(it.target)[0], syntax.Name):
        name = base.name
    if name in game.outer and name not in game.declared and name not in routine.parameters:
        hint = f'use another name, or declare one that starts at it: `table.{name} = "{name}"`'
        raise refuse(f"`{name}` is a param or a component, and cannot change", hint)
    if isinstance(it, st.Follow):
        if not (rule := game.rules.get(it.rule)):
            hint = f"define it with `rule {it.rule}():`"
            if it.rule in FUNCTIONS:
                hint = f"keep its result, as in `x = {it.rule}(…)`"
            elif meant := closest(it.rule, game.rules):
                hint = f"did you mean `{meant}`?"
            raise refuse(f"there is no rule `{it.rule}`", hint)
        if rule.formula:
            raise refuse(f"`{it.rule}` is a function", f"keep its result, as in `x = {it.rule}(…)`")
        _check_arguments(rule, len(it.arguments))
    if isinstance(it, st.Announce):
        first = game.announcers[it.event]
        if len(first.parameters) != len(it.arguments):
            message = f"`{it.event}` is announced with {counted(len(first.parameters), 'value')} elsewhere"
            raise refuse(message, f"give as many as in `{first.at.text}`")


def _check_lasting(it: st.Lasting, game: GameDefinition) -> None:
    """It may leave out all of its names."""
    named = it.parameters[2:]
    if it.formula:
        formulas = {name: rule for name, rule in game.rules.items() if rule.formula}
        if not (rule := formulas.get(it.name)):
            hint = (
                suggest(it.name, formulas) or f"define it, as in `rule {it.name}(card) = card.cost`"
            )
            raise refuse(f"there is no formula `{it.name}` to adjust", hint)
        if game.may_roll(it.formula):
            raise refuse(
                "an `adjust` cannot roll", "roll in a `when`, and keep the result in a mark"
            )
        _check_arguments(rule, len(named or rule.parameters))
    elif not (event := game.announcers.get(it.name)):
        meant = closest(it.name, game.announcers)
        hint = (
            f"did you mean `{meant}`?" if meant else f"write `announce {it.name}` where it happens"
        )
        raise refuse(f"`{it.name}` is never announced", hint)
    elif named and len(named) != len(event.parameters):
        message = f"`{it.name}` is announced with {counted(len(event.parameters), 'value')}"
        raise refuse(message, f"give a name for each value in `{event.at.text}`")


def expressions_of(game: GameDefinition) -> Iterator[tuple[Node, Location, set[str]]]:
    """Each expression, with where it is and the scratch names that it may use."""
    for routine in game.routines:
        scratch = game.scratch_names(routine)
        for it in st.walk((routine,)):
            yield from ((node, it.at, scratch) for node in st.expressions_in(it))
            if isinstance(it, st.Choice):
                for plan in (
                    plans[it.name] for plans in game.strategies.values() if it.name in plans
                ):
                    own = scratch | {it.name}
                    if isinstance(plan, KeyExpression):
                        yield plan.tree, plan.at, own
                    else:
                        yield from ((p.condition, p.at, own) for p in plan if p.condition)
    for start in game.mark_starts.values():
        yield start.tree, start.at, {"this"}
    for written in (*game.scores, game.team, *game.asks.values()):
        if written:
            yield written.tree, written.at, {"won"} if written in game.asks.values() else set()


def fields_read(game: GameDefinition) -> set[str]:
    """The fields of pieces that any part of the game names. A piece used as a number is its `value`."""
    parts = (part for node, _, _ in expressions_of(game) for part in syntax.walk(node))
    return {"value", *game.effects, *(it.name for it in parts if isinstance(it, syntax.Field))}


def names_behind(game: GameDefinition, tree: Node) -> set[str]:
    """The names and fields that it reads, with those in the formulas that it uses and their adjustments."""
    found: set[str] = set()
    used: set[str] = set()
    waiting = [tree]
    while waiting:
        for part in syntax.walk(waiting.pop()):
            if isinstance(part, syntax.Name | syntax.Field):
                found.add(part.name)
            elif (name := syntax.called(part)) in game.rules and name not in used:
                used.add(name)
                rules = (game.rules[name], *game.adjustments(name))
                waiting += [it.formula for it in rules if it.formula]
    return found


def pieces_of(game: GameDefinition) -> Iterator[Piece]:
    return (it for obj in game.objects for it in contents(obj) if isinstance(it, Piece))


def _formulas_used_by(tree: Node, game: GameDefinition) -> set[str]:
    return {it for it in map(syntax.called, syntax.walk(tree)) if it in game.rules}


def _reached_from(names: set[str], uses: dict[str, set[str]]) -> set[str]:
    found = set(names)
    while more := {it for name in found for it in uses[name]} - found:
        found |= more
    return found


def _check_functions(game: GameDefinition) -> None:
    """A function is written out wherever it is used, so it cannot use itself."""
    formulas = {name: it.formula for name, it in game.rules.items() if it.formula}
    uses = {name: _formulas_used_by(it, game) for name, it in formulas.items()}
    for name in formulas:
        for adjustment in game.adjustments(name):
            assert adjustment.formula
            uses[name] |= (used := _formulas_used_by(adjustment.formula, game))
            if name in _reached_from(used, uses):
                hint = "read a field or a mark in its place"
                raise adjustment.at.error(f"the formula `{name}` adjusts itself", hint)
    depths: dict[str, int] = {}
    try:
        for name in TopologicalSorter(
            {name: sorted(it) for name, it in uses.items()}
        ).static_order():
            depths[name] = syntax.depth(formulas[name]) + max(
                (depths[it] for it in uses[name]), default=0
            )
            if depths[name] > _DEEPEST_FUNCTIONS:
                raise game.rules[name].at.error(
                    "functions are nested too deeply", "work part of it out in a scratch name"
                )
    except CycleError as cycle:
        rule = game.rules[cycle.args[1][0]]
        raise rule.at.error(f"the function `{rule.name}` uses itself", "use a loop") from None


def check_names(game: GameDefinition, suggestions: Collection[str]) -> None:
    """`suggestions` are the design's other names. Raises DesignError with every mistake found."""
    problems = Problems()
    shared = {*game.declared, *game.outer, *BUILT_IN}
    for node, at, scratch in expressions_of(game):
        for part in syntax.walk(node):
            try:
                if (
                    isinstance(part, syntax.Name)
                    and part.name not in scratch
                    and part.name not in shared
                ):
                    raise _unknown(part.name, {*scratch, *shared, *suggestions}, game)
                if isinstance(part, syntax.Call):
                    _check_call(part, game)
            except DesignError as error:
                problems.extend(at.placed(error))
    for routine in game.routines:
        for it in st.walk((routine,)):
            try:
                if isinstance(it, st.Lasting):
                    _check_lasting(it, game)
                _check_statement(it, routine, game)
            except DesignError as error:
                problems.extend(it.at.placed(error))
    choices = list({it.name: None for it in game.statements() if isinstance(it, st.Choice)})
    for strategy, plans in game.strategies.items():
        for name in plans.keys() - choices:
            hint = suggest(name, choices) or "add a `choose` to the rules"
            problems.add(
                f"the rules have no choice named `{name}`", hint, ("strategy", strategy, name)
            )
    problems.stop_if_any()
    _check_functions(game)
