"""Compile a whole game, in passes, until one learns nothing new."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from balancebook.core.errors import DesignError, excerpt, refuse, suggest
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    TooLarge,
)
from balancebook.engines.games.compiler.assembly.catalogue import Inventory
from balancebook.engines.games.compiler.finish import program_of
from balancebook.engines.games.compiler.names.frame import Frame, Pass
from balancebook.engines.games.compiler.names.memory_map import MemoryMap
from balancebook.engines.games.compiler.names.storage import Learned
from balancebook.engines.games.compiler.statement import events
from balancebook.engines.games.compiler.statement.calls import compile_dispatcher
from balancebook.engines.games.compiler.statement.ending import compile_ending
from balancebook.engines.games.compiler.statement.measures import compile_measures
from balancebook.engines.games.compiler.statement.statements import compile_routine
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.program.program import Program
from balancebook.engines.games.rules.checks import Checked, check_paths
from balancebook.engines.games.rules.decks import with_decks_face_down
from balancebook.engines.games.rules.definition import GameDefinition, Pile
from balancebook.engines.games.rules.names import fields_read
from balancebook.engines.games.rules.veils import with_veils
from balancebook.language import syntax
from balancebook.language.syntax import Node

_MOST_PASSES = 30


def _compile_what_is_called(whole: Pass) -> None:
    """Each routine and dispatcher may call others."""
    routines = dispatchers = announced = 0
    while (
        routines < len(whole.entries)
        or dispatchers < len(whole.dispatchers)
        or announced < len(whole.listeners)
    ):
        for event in list(whole.listeners)[announced:]:
            events.compile_dispatcher(Frame(whole, whole.game.main), event)
        announced = len(whole.listeners)
        for (field, _, has_player, is_slotted), found in list(whole.dispatchers.items())[
            dispatchers:
        ]:
            compile_dispatcher(whole, field, has_player, is_slotted, *found)
        dispatchers = len(whole.dispatchers)
        waiting = list(whole.entries)[routines:]
        routines = len(whole.entries)
        for routine, has_player in waiting:
            compile_routine(whole, routine, has_player)


def _one_pass(game: GameDefinition, checked: Checked, learned: Learned) -> Pass:
    memory_map = MemoryMap(game, learned)
    whole = Pass(
        game,
        checked,
        learned,
        memory_map,
        Assembler(learned.catalogue, len(memory_map.memory), game.main.at),
    )
    compile_routine(whole, game.main, has_player=False)
    _compile_what_is_called(whole)
    compile_ending(whole)
    learned.make_room_for(whole.asm.tallies)
    for at, options in whole.unmatched.items():
        if options is not None:
            option = at.text.partition(" if ")[0].strip()
            whole.problems.append(
                at.problem(
                    f"the choice has no option `{excerpt(option)}`",
                    suggest(option, dict.fromkeys(options)),
                )
            )
    return whole


def _compiled(game: GameDefinition, checked: Checked, learned: Learned) -> Program:
    try:
        holds = (it.start.holds for it in game.declared.values() if isinstance(it.start, Pile))
        learned.admit(tuple(item for pool in holds for item, _ in pool.runs))
        for _ in range(_MOST_PASSES):
            learned.is_stale = False
            whole = _one_pass(game, checked, learned)
            if not learned.is_stale:
                if whole.problems:
                    raise DesignError(whole.problems)
                compile_measures(whole)
                return program_of(whole)
        raise refuse(
            "a scratch name is given ever more different things",
            "keep numbers and text in separate names",
        )
    except TooLarge as error:
        raise DesignError(error.problems) from None
    except DesignError as error:
        raise DesignError(game.main.at.placed(error)) from None


def _nothing_learned(game: GameDefinition, pooled_calls: Iterable[Node] = ()) -> Learned:
    return Learned(
        Inventory(game.objects, fields_read(game)),
        pooled_calls=frozenset(pooled_calls),
    )


def _with_seats_pooled(
    game: GameDefinition, checked: Checked, calls: dict[Node, Location]
) -> Program | None:
    """Where one number is needed, a formula cannot go seat by seat, and takes the seats together."""

    def attempt(pooled: Iterable[Node]) -> Program | None:
        with suppress(DesignError):
            return _compiled(game, checked, _nothing_learned(game, pooled))
        return None

    pooled = set(calls)
    if not (program := attempt(pooled)):
        return None
    for call in calls:
        if fewer := attempt(pooled - {call}):
            program = fewer
            pooled.remove(call)
    doubts = (
        at.problem(
            f"`{syntax.called(call)}` takes these seats together, as one number is needed here",
            f"to go seat by seat, write `sum({syntax.called(call)}(…))`, or `max` or `min`",
        ).doubtful()
        for call, at in calls.items()
        if call in pooled
    )
    return replace(program, warnings=(*program.warnings, *doubts))


def compile_game(game: GameDefinition) -> Program:
    """The game's names must have been checked. Raises DesignError with every mistake found."""
    game, warnings = with_decks_face_down(game)
    checked = with_veils(game, check_paths(game))
    checked.warnings += warnings
    learned = _nothing_learned(game)
    try:
        return _compiled(game, checked, learned)
    except DesignError:
        program = learned.seat_by_seat and _with_seats_pooled(game, checked, learned.seat_by_seat)
        if not program:
            raise
        return program
