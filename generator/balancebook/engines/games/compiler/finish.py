"""Make the `Program` from the compiler's last pass."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from balancebook.core.errors import Problem
from balancebook.engines.games.compiler.assembly.assembler import ConstantTable, Region
from balancebook.engines.games.compiler.assembly.linker import Linked, link
from balancebook.engines.games.compiler.boards.maps import shapes_of
from balancebook.engines.games.compiler.names import advice
from balancebook.engines.games.compiler.names.frame import Pass
from balancebook.engines.games.compiler.names.storage import Holder, Readings
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.statement.choices import SiteNote
from balancebook.engines.games.compiler.traits import traits_of
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.program.program import (
    Landmark,
    Program,
    RunningScore,
    Site,
    Variable,
)
from balancebook.engines.games.program.verifier import verify
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.engines.games.rules.purposes import passed_piles, purposes_of
from balancebook.engines.games.rules.short_cuts.running_scores import (
    read_by_ranking,
    read_by_strategy,
    running_scores,
)
from balancebook.language.objects import Piece


def _overlap(some: Iterable[Region], others: Iterable[Region]) -> bool:
    return any(a.overlaps(b) for a, b in product(some, others))


def _callers_hide_scratch(linked: Linked) -> bool:
    pushes = (it for it in linked.code if it.op in (i.PUSH, i.PUSH_RUNS))
    return any(
        _overlap(it.note[1], [cell for cell in it.operands if isinstance(cell, Region)])
        for it in pushes
        if isinstance(it.note, tuple)
    )


def _contents(holder: Holder | Readings) -> Region:
    return holder.codes if isinstance(holder, Runs) else holder.block


def _site(whole: Pass, note: SiteNote, live: list[Region]) -> Site:
    def variable(name: str, holder: Holder) -> Variable:
        return Variable(
            name,
            holder.block.address,
            length=holder.capacity if isinstance(holder, Runs) else None,
            labels=holder.sort.labels(whole.asm),
            holds_seats=holder.sort.may_be_none,
        )

    seen = [variable(*it) for it in note.visible.items() if _overlap([_contents(it[1])], live)]
    live_names = tuple(
        (name, it.block.address, -it.capacity if isinstance(it, Runs) else it.block.size)
        for name, it in note.holders.items()
        if _overlap([_contents(it)], live)
    )
    name = note.site.name
    allows_look_ahead = name not in whole.checked.veiled and not _overlap(note.unseen, live)
    return replace(
        note.site,
        scratch=tuple(it for it in seen if it.length is None),
        pools=tuple(it for it in seen if it.length is not None),
        live_names=live_names,
        is_in_plain_sight=allows_look_ahead and name not in whole.checked.beside_secrets,
        allows_look_ahead=allows_look_ahead,
    )


def _unfollowed(game: GameDefinition) -> Iterator[Problem]:
    followed = {it.rule for it in game.statements() if isinstance(it, st.Follow)}
    for name, rule in game.rules.items():
        if not rule.formula and name not in followed:
            yield rule.at.problem(
                "nothing follows this rule", f"write `{name}(…)` where it applies, or remove it"
            ).doubtful()


def _lone_lose(game: GameDefinition) -> Location | None:
    jumps = {it.word: it.at for it in game.statements() if isinstance(it, st.Jump)}
    if any(isinstance(it, st.Eliminate) for it in game.statements()):
        return None
    return None if "win" in jumps or "end" in jumps else jumps.get("lose")


def _memory(whole: Pass, linked: Linked) -> list[int]:
    game = whole.game
    memory_map = whole.memory_map
    constants = linked.constants
    memory_map.start_tallies(whole.asm.tallies, constants)
    piles = constants.address(
        ConstantTable((len(memory_map.piles), *(it.address for it in memory_map.piles)))
    )
    rows = constants.address(
        memory_map.listed(name for name, it in game.piles.items() if it.has_slots)
    )
    memory = memory_map.memory + [0] * (constants.first - len(memory_map.memory)) + constants.values
    registers = {
        r.ANSWER: -1,
        r.STOPS_AT_LENGTH: -1,
        r.STACK_TOP: whole.asm.highest,
        r.SEATS: game.players,
        r.KINDS: len(memory_map.kinds),
        r.LEVELS: len(game.scores),
        r.STRATEGIES: len(game.strategies),
        r.SCORING: linked.places[whole.scoring],
        r.STANDINGS: memory_map.standings,
        r.PILES: piles,
        r.ROWS: rows,
        r.LAST_NUMBER: whole.asm.highest,
        r.STACK: whole.asm.highest,
        r.OPTIONS: len(memory),
    }
    for register, number in registers.items():
        memory[register] = number
    return memory


def program_of(whole: Pass) -> Program:
    game = whole.game
    memory_map = whole.memory_map
    asm = whole.asm
    linked = link(asm, memory_map.number_regions, [target for target, _, _ in whole.landmarks])
    sites = {pc: _site(whole, linked.code[pc].note, it) for pc, it in linked.live_cells.items()}
    kinds = asm.catalogue.labels_of(memory_map.kinds)
    weights = running_scores(game)
    ranked = read_by_ranking(game)
    marks = tuple(
        memory_map.variable(name, cell, game.marks[name].one_of)
        for name, cell in memory_map.marks.items()
    )
    roles = asm.catalogue.labels_of(asm.catalogue.shared(game.roles.items if game.roles else ()))
    traits = traits_of(game, asm.catalogue)
    labels = list(asm.catalogue.labels)
    program = Program(
        seats=game.players,
        code=linked.rows,
        memory=_memory(whole, linked),
        first_constant=linked.constants.first,
        locations=[it.at for it in linked.code],
        faults=list(asm.faults),
        sites=sites,
        counted_rolls={pc: it.note for pc, it in enumerate(linked.code) if it.op == i.COUNTED_ROLL},
        running_scores=tuple(
            RunningScore(it, weights[it.name], it.name in ranked)
            for it in memory_map.numbers
            if it.name in weights
        ),
        strategies_read={it: frozenset(read_by_strategy(game, it)) for it in game.strategies},
        labels=labels,
        kinds=kinds,
        pieces={n: it for n, it in asm.catalogue.labelled.items() if isinstance(it, Piece)},
        said=tuple(whole.said),
        numbers=tuple(memory_map.numbers),
        piles=tuple(memory_map.piles),
        marks=marks,
        roles=tuple(labels[it] for it in roles),
        fields_by_name=frozenset(asm.catalogue.fields_by_name),
        declared=(memory_map.declared.address, memory_map.declared.end),
        traits=traits,
        purposes=purposes_of(game),
        passed_piles=passed_piles(game),
        boards=tuple(shapes_of(game)),
        scored_piles=tuple(whole.score_sources.piles),
        scored_cells=frozenset(
            it.address for it in memory_map.numbers if it.name in whole.score_sources.numbers
        ),
        scoring_names=tuple(whole.score_sources.names),
        measures={linked.places[it]: is_personal for it, is_personal in whole.measures},
        ending_width=memory_map.standings - r.ENDING,
        strategies=tuple(game.strategies),
        asks={name: game.is_condition(it.tree) for name, it in game.asks.items()},
        landmarks=tuple(
            Landmark(linked.places[target], at, within) for target, at, within in whole.landmarks
        ),
        warnings=(*whole.checked.warnings, *_unfollowed(game), *advice.numbers_moved(game)),
        misspellings=whole.misspellings,
        callers_hide_scratch=_callers_hide_scratch(linked),
        lone_lose=_lone_lose(game),
        may_run_out=whole.checked.may_run_out,
        has_turns=game.has_turns,
        has_hidden_piles=game.has_hidden_piles,
        is_approximate=asm.is_approximate,
    )
    verify(program)
    return program
