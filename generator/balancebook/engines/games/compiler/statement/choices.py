"""Compile a choice: list its options, stop for the player, and announce what was chosen.

Play can be restored at a choice's BEGIN, so listing the options changes nothing that is live there.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from balancebook.core.errors import refuse
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    LIVE,
    NOWHERE,
    Assembler,
    Emitted,
    Operand,
    Region,
    Target,
)
from balancebook.engines.games.compiler.expression.expressions import condition, value
from balancebook.engines.games.compiler.names import marks
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.names.hoisting import Invariants, invariants
from balancebook.engines.games.compiler.names.storage import Holder, Readings
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.groups import GroupWalk
from balancebook.engines.games.compiler.pools.rows import cell_of
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Meld,
    Stream,
    is_pool,
)
from balancebook.engines.games.compiler.statement.piles import source_of
from balancebook.engines.games.compiler.statement.slotted_options import ListedSort, PieceList
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import THE_NUMBER, Site
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.story_lines import first_to_act
from balancebook.language import syntax
from balancebook.language.objects import Piece

OPTION_COUNT = Region(r.OPTION_COUNT)
# Emits the code for one option: its number, and whether it may have been listed already.
Offer = Callable[[Operand, bool], None]


@dataclass(frozen=True)
class Options:
    """How a choice's options are numbered."""

    sort: Sort
    pool: Runs | None = None  # that a group is taken from
    least: Region | None = None
    pieces: PieceList | None = None  # where they have slots
    source: Stream | None = None  # of such pieces, for a group

    def walk(self, asm: Assembler) -> GroupWalk:
        assert self.pool
        assert self.least
        return GroupWalk.begun(asm, self.pool, self.least, limits.NUMBER)

    def meaning(self, asm: Assembler, option: Operand, walk: GroupWalk | None) -> Compiled:
        """A group's walk must not have gone past the option."""
        if not walk:
            return self.sort.decode(asm, option)
        walk.each(asm, lambda group: None, asm.compute(i.DIVIDE, option, layout.GROUP_STEP))
        return walk.group.stream(asm)


@dataclass(frozen=True)
class Decision:
    option: Region
    sort: Sort
    group: Runs | None

    def value(self, asm: Assembler) -> Compiled:
        return self.group.stream(asm) if self.group else self.sort.decode(asm, self.option)


class SiteNote(NamedTuple):
    """What a CHOOSE carries until the linker has found what is live there."""

    site: Site
    visible: dict[str, Holder]
    holders: dict[str, Holder | Readings]
    unseen: tuple[Region, ...]


def _look_alikes(frame: Frame, it: st.Choice) -> list[st.Choice]:
    """The choices that a player could mistake for this one, if there are any. It is among them."""
    if it.name not in frame.whole.checked.veiled:
        return []
    choices = (other for other in frame.game.statements() if isinstance(other, st.Choice))
    found = [other for other in choices if other.name == it.name]
    return found if len(found) > 1 else []


def _in_order_of_offer(frame: Frame, it: st.ChooseLabel) -> list[tuple[int, st.Branch]]:
    """Look-alikes share one order, which would otherwise tell them apart."""
    labels = [
        option.label
        for other in _look_alikes(frame, it) or [it]
        if isinstance(other, st.ChooseLabel)
        for option in other.options
    ]
    return sorted(enumerate(it.options), key=lambda option: labels.index(option[1].label))


def _list_labels(frame: Frame, it: st.ChooseLabel, offer: Offer) -> Options:
    asm = frame.asm
    for number, option in _in_order_of_offer(frame, it):
        if option not in frame.whole.checked.reached:
            continue
        with (
            asm.scope(option.at),
            asm.when(condition(frame, option.condition) if option.condition else 1),
        ):
            first = first_to_act(option.body)
            if isinstance(first, st.Choice) and not first.may_pass and first.otherwise is None:
                inner = (
                    frame.binding(it.name, Known(option.label))
                    if it.name in frame.game.label_names(frame.routine)
                    else frame
                )
                with asm.when(_has_an_option(inner, first)):
                    offer(number, False)
            else:
                offer(number, False)
    return Options(Sort(asm.catalogue.shared(option.label for option in it.options)))


def _has_an_option(frame: Frame, it: st.Choice) -> Operand:
    asm = frame.asm
    found = asm.copy(1)
    done = Target()
    with asm.scope(it.at):
        _list_options(frame, it, lambda option, may_repeat: asm.emit(i.JUMP, done))
    asm.emit(i.MOVE, found, 0)
    asm.place(done)
    return found


def _source(frame: Frame, it: st.ChooseFrom) -> Stream:
    if it.destination:
        with frame.asm.rehearsal():
            source_of(frame, it.source)
    found = value(frame, it.source)
    if not is_pool(found) and not isinstance(found, Known | Indexed):
        raise refuse(
            "a choice is from a pool, a list or a range, and this is one number",
            "write a range such as `1..n`",
        )
    pool = streams.stream(frame.asm, found)
    if any(isinstance(item, Meld) for item in streams.samples(frame.asm, pool)):
        hint = "choose by one of their fields, as in `choose face from sets(hand).low`"
        raise refuse("`sets`, `runs` and `groups` cannot be options", hint)
    return pool


def _is_allowed(frame: Frame, it: st.ChooseFrom, option: Compiled, hoisted: Invariants) -> Operand:
    return condition(frame.considering(it.name, option, hoisted), it.where) if it.where else 1


def _list_groups(frame: Frame, it: st.ChooseFrom, offer: Offer) -> Options:
    asm = frame.asm
    source = _source(frame, it)
    kinds = Sort(frame.whole.memory_map.kinds) if it.destination else None
    pieces = None
    if streams.is_slotted(asm, source):
        source = streams.in_order(asm, source)
        pieces = PieceList(frame, kinds or streams.item_sort(asm, source), source.capacity)
    pool = pieces.counted(source) if pieces else streams.collected(asm, source, False, kinds)
    asm.check(
        pool.size,
        0,
        layout.GROUP_STEP - 1,
        f"{THE_NUMBER} pieces are too many to choose a group from",
        "use fewer",
    )
    least: Operand = 0
    largest: Operand = limits.NUMBER
    if isinstance(it.size, syntax.Span):
        least, largest, step = (
            scalars.whole(asm, value(frame, end)) for end in syntax.children(it.size)
        )
        if step != 1:
            raise refuse(
                "the size of a group cannot go by steps",
                f"put it in `where`, as in `size({it.name}) % 2 == 0`",
            )
        least = asm.compute(i.MAX, least, 0)
    elif it.size:
        least = largest = scalars.count(asm, value(frame, it.size), "choose")
    options = Options(pool.sort, pool, asm.copy(least), pieces, source)
    walk = GroupWalk.begun(asm, pool, least, largest)

    def consider(group: Runs) -> None:
        with asm.when(_is_allowed(frame, it, group.stream(asm), hoisted)):
            offer(asm.add(asm.multiply(walk.place, layout.GROUP_STEP), group.size), False)

    with invariants(asm) as hoisted:
        walk.each(asm, consider)
    return options


def _list_slotted(
    frame: Frame, it: st.ChooseFrom, pool: Stream, sort: Sort, offer: Offer
) -> Options:
    asm = frame.asm
    if not pool.is_one_row:
        pool = streams.in_order(asm, pool)
    pieces = PieceList(frame, sort, pool.capacity)

    def consider(item: Compiled, copies: Operand) -> None:
        with asm.when(_is_allowed(frame, it, item, hoisted)):
            pieces.option_for(item, lambda option: offer(option, False))

    with invariants(asm) as hoisted:
        streams.each(asm, pool, consider)
    return Options(pieces.sort, pieces=pieces)


def _list_options(frame: Frame, it: st.Choice, offer: Offer) -> Options:
    asm = frame.asm
    if isinstance(it, st.ChooseLabel):
        return _list_labels(frame, it, offer)
    assert isinstance(it, st.ChooseFrom)
    if it.is_group:
        return _list_groups(frame, it, offer)
    pool = _source(frame, it)
    sort = (
        Sort(frame.whole.memory_map.kinds)
        if it.destination
        else replace(streams.item_sort(asm, pool), bottom=1)
    )
    if streams.is_slotted(asm, pool):
        return _list_slotted(frame, it, pool, sort, offer)
    is_unordered = not pool.is_distinct and pool.length is None and not pool.keeps_order
    if is_unordered or _look_alikes(frame, it):
        pool = streams.collected(asm, pool, False).stream(asm)

    def consider(item: Compiled, copies: Operand) -> None:
        with asm.when(_is_allowed(frame, it, item, hoisted)):
            offer(sort.encode(asm, item), not pool.is_distinct)

    with invariants(asm) as hoisted:
        streams.each(asm, pool, consider)
    return Options(sort)


def _is_always_open(it: st.Choice) -> bool:
    options = it.options if isinstance(it, st.ChooseLabel) else ()
    return any(
        not one.condition and not isinstance(first_to_act(one.body), st.Choice) for one in options
    )


def _begin_with_first_offer(asm: Assembler, start: int) -> None:
    """BEGIN can list one option itself, which saves an instruction at every choice."""
    begin, *rest = asm.code[start - 1 : start + 1]
    assert isinstance(begin, Emitted)
    for first in rest:
        if isinstance(first, Emitted) and first.op == i.OFFER and not begin.operands[1]:
            begin.operands = (first.operands[0], 1, *begin.operands[2:])
            del asm.code[start]


def _top_prize(frame: Frame, it: st.Choice, sort: Sort) -> str:
    if not isinstance(it, st.ChooseFrom) or it.is_group or not it.where:
        return ""
    fields = [
        part.name
        for part in syntax.walk(frame.game.scores[0].tree)
        if isinstance(part, syntax.Field)
    ]
    numbers = sort.labels(frame.asm) or ()
    labels = list(frame.asm.catalogue.labels)
    points = {}
    for label, entry in zip(numbers, sort.entries or (), strict=True):
        values = [entry.fields.get(name) for name in fields] if isinstance(entry, Piece) else []
        points[labels[label]] = sum(value for value in values if isinstance(value, Fraction))
    return max(points, key=points.__getitem__) if max(points.values(), default=0) > 0 else ""


def _stock(frame: Frame, it: st.Choice) -> tuple[int, ...]:
    if isinstance(it, st.ChooseFrom) and not it.is_group and isinstance(it.source, syntax.Name):
        if frame.is_declared(it.source.name) and (pile := frame.game.pile(it.source.name)):
            catalogue = frame.asm.catalogue
            held = catalogue.shared(item for item, _ in pile.holds.present())
            return catalogue.labels_of(catalogue.in_order(held))
    return ()


def decide(
    frame: Frame,
    it: st.Choice,
    strategies: Callable[[Frame, st.Choice, Options], list[Target]],
    no_option: Target,
    is_blind: Region | None = None,
    secrets_from: int = 0,
) -> Decision:
    """`is_blind` says, in `together`, whether another seat has already chosen."""
    asm = frame.asm
    me = frame.player("a choice")
    frame = replace(frame, look_seers=None)
    asm.place(begin := Target())
    asm.emit(i.BEGIN, layout.PASS, int(it.may_pass), me, 0, LIVE)
    start = len(asm.code)
    options = _list_options(
        frame, it, lambda option, may_repeat: asm.emit(i.OFFER, option, int(may_repeat))
    )
    _begin_with_first_offer(asm, start)
    if not it.may_pass and not _is_always_open(it):
        asm.jump_unless(OPTION_COUNT, no_option)
    visible = frame.whole.checked.visible.get(it, ())
    holders = {
        name: holder
        for name, holder in frame.holders.items()
        if name in visible and not holder.sort.is_group
    }
    group = None
    if options.pool and options.least:
        group = options.pool.block.address, options.pool.capacity, options.least.address
    site = Site(
        name=it.name,
        at=it.at,
        labels=options.sort.labels(asm),
        is_seat=options.sort.is_seat,
        scratch=(),
        group=group,
        pieces=options.sort.pieces.codes.address
        if isinstance(options.sort, ListedSort) and options.sort.pieces
        else 0,
        is_together=is_blind is not None,
        secrets_from=secrets_from,
        may_pass=it.may_pass,
        is_announced=not (isinstance(it, st.ChooseFrom) and it.destination),
        stock=_stock(frame, it),
        top_prize=_top_prize(frame, it, options.sort),
    )
    entries = strategies(frame, it, options)
    asm.emit(
        i.CHOOSE,
        chosen := asm.cell(),
        me,
        is_blind or 0,
        begin,
        len(entries),
        note=SiteNote(site, holders, {**frame.holders, **frame.readings}, frame.unseen(it)),
    )
    for entry in entries:
        asm.emit(i.JUMP, entry)
    if not frame.game.has_turns:
        asm.emit(i.TURN, -1)
    walk = options.walk(asm) if options.pool else None
    if walk:
        options.meaning(asm, chosen, walk)
    if not options.pieces:
        return Decision(chosen, options.sort, walk.group if walk else None)
    sort = Sort(options.sort.entries, is_slotted=True)
    if walk:
        assert options.source
        return Decision(chosen, sort, options.pieces.members(options.source, walk.group))
    with asm.when(asm.compute(i.UNEQUAL, chosen, layout.PASS)):
        asm.emit(i.MOVE, chosen, sort.encode(asm, options.sort.decode(asm, chosen)))
    return Decision(chosen, sort, None)


def announce(frame: Frame, it: st.Choice, decision: Decision) -> None:
    """Only its own player sees a `pick`. The others see what moves, if they can."""
    asm = frame.asm
    me = frame.player("a choice")
    seers = frame.seat_bit(me) if isinstance(it, st.ChooseFrom) and it.destination else ev.EVERYONE
    event = ev.CHOSE + ev.NAME_STEP * asm.catalogue.label(it.name)
    labels = decision.sort.label_table(asm)
    if not decision.group:
        asm.emit(i.NOTE, event, seers, me, decision.option, labels)
        _point_at(frame, it, decision)
        return
    size = asm.copy(layout.PASS)
    has_passed = asm.compute(i.EQUAL, decision.option, layout.PASS)
    with asm.when(asm.subtract(1, has_passed)):
        asm.emit(i.MOVE, size, layout.NO_OPTION)
    asm.emit(i.NOTE, event, seers, me, size, NOWHERE)
    asm.emit(i.NOTE_RUNS, decision.group.block, seers, decision.group.capacity, labels)
    _point_at(frame, it, decision)


def _point_at(frame: Frame, it: st.Choice, decision: Decision) -> None:
    """Those who see the pile see which of its marked pieces are chosen. A `pick` shows that as they move."""
    asm = frame.asm
    if not decision.sort.is_slotted or (isinstance(it, st.ChooseFrom) and it.destination):
        return

    def point(piece: Compiled, _: Operand) -> None:
        with asm.when(slot := marks.marked_slot(frame, piece)):
            seers = cell_of(asm, cell_of(asm, slot, layout.ITS_PILE), layout.SEERS)
            asm.emit(i.NOTE, ev.POINTED, seers, 0, slot, NOWHERE)

    with asm.when(asm.compute(i.UNEQUAL, decision.option, layout.PASS)):
        streams.each(asm, streams.stream(asm, decision.value(asm)), point)
