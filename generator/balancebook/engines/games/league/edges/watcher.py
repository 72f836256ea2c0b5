"""A learner that keeps account of each occasion on which a piece is chosen or drawn, and of what follows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import interface
from balancebook.engines.games.bots.features.arrays import Dimensions
from balancebook.engines.games.bots.interface import Agent, chooser_callback, observer_callback
from balancebook.engines.games.bots.learner.bot import LearnerBot, Rater
from balancebook.engines.games.bots.learner.results import result
from balancebook.engines.games.league.edges.ways import NO_WAY, WatchedSite, WayTables
from balancebook.engines.games.machine import piles
from balancebook.engines.games.machine.control import Code, Memory, chooser
from balancebook.engines.games.machine.runs import next_group
from balancebook.engines.games.machine.slots import index_in, slots_of
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import call, records, unpacked
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.records import Record, Vector, blanks
from balancebook.engines.jit.rng import Rng, random_below

# An occasion counts by the chance that the piece is taken there, and at least by this. So a dud has an edge too.
LEAST_WEIGHT = 0.02
_TRACE_DECAY = 0.85
_MOMENTS = 20_000  # in one game; later ones are not counted
_SHARES = 200_000


class Sums(Record):
    """For one piece in one way. Its edge is `rated` plus `correction`, over `weight`."""

    offered: float
    taken: float
    compared: float  # the occasions that had something else to offer
    weight: float
    rated: float
    correction: float
    holders: float  # seats that had it in a game
    results: float  # of those


class Moment(Record):
    """A choice or a draw, in the game that is being played."""

    seat: int
    is_a_draw: bool  # or a choice of one option, at which nothing is rated
    expected: float  # the seat's result, as it last rated it
    outlook: float  # the same from its later ratings and the result, as TD(λ) has it


class Share(Record):
    """A piece's part in an occasion."""

    slot: int  # in `sums`
    moment: int
    factor: float  # by which the surprise in the result counts toward its edge
    is_first: bool  # the seat has just got its first


class Member(Record):
    """Of the options of this occasion, those that have one piece."""

    options: float
    ratings: float
    chance: float
    is_taken: bool


class Watch(Record):
    head: int
    labels: int
    seats: int
    usual: float  # a seat's average result
    # In an *experiment*, one of the first `reach` choices is made at random, and only that one is counted.
    is_an_experiment: bool
    reach: int
    experiments: float  # for each ordinary game
    target: int
    game: int
    occasions: int  # choices, in this game
    most_occasions: int
    moments: int
    shares: int
    members: int


class WatcherState(NamedTuple):
    watch: Vector[Watch]
    learner: Rater
    dimensions: Vector[Dimensions]
    tables: WayTables
    sums: Vector[Sums]  # by way and label
    last_held: Array  # the game, by the same and then the seat
    moments: Vector[Moment]
    shares: Vector[Share]
    members: Vector[Member]  # by label
    listed: Array  # the labels of those in use
    outlooks: Array  # by seat
    group: Array  # a copy of a pool, and then a group of it


@compiled
def _add_member(state: WatcherState, label: int, rating: float, chance: float, taken: int) -> None:
    it = unpacked(state)
    member = it.members[label]
    if not member.options:
        it.listed[it.watch[0].members] = label
        it.watch[0].members += 1
    member.options += 1
    member.ratings += rating
    member.chance += chance
    member.is_taken |= taken != 0


@inlined
def _add_share(it: WatcherState, slot: int, seat: int, factor: float, is_taken: bool) -> None:
    watch = it.watch[0]
    share = it.shares[watch.shares]
    watch.shares += 1
    share.slot = slot
    share.moment = watch.moments - 1
    share.factor = factor
    share.is_first = False
    if not watch.is_an_experiment:
        it.sums[slot].offered += 1
        if is_taken:
            it.sums[slot].taken += 1
            held = slot * watch.seats + seat - 1
            share.is_first = it.last_held[held] != watch.game
            it.last_held[held] = watch.game


@inlined
def _add_moment(it: WatcherState, seat: int, is_a_draw: bool) -> None:
    moment = it.moments[it.watch[0].moments]
    it.watch[0].moments += 1
    moment.seat = seat
    moment.is_a_draw = is_a_draw
    moment.expected = it.outlooks[seat - 1]


@inlined
def _has_room(watch: Watch) -> bool:
    return watch.moments < _MOMENTS and watch.shares + watch.labels <= _SHARES


@inlined
def _list_members(state: WatcherState, m: Memory, site: WatchedSite, taken: int) -> float:
    """Of the options that were rated. Returns the sum of their ratings."""
    it = unpacked(state)
    node = it.learner.nodes[0]
    is_forced = m[r.OPTION_COUNT] == 1
    group = layout.COUNTS + 2 * site.capacity
    if site.pool:
        for cell in range(group):
            it.group[cell] = m[site.pool + cell]
            it.group[group + cell] = 0
        it.group[group + layout.SIZE] = m[site.least] - 1
    walked = -1
    total = 0.0
    for place in range(1 if is_forced else node.count):
        value = m[m[r.OPTIONS] + (0 if is_forced else node.first + place * node.stride)]
        rating = it.learner.ratings[place].heads[it.watch[0].head]
        chance = it.learner.ratings[place].chance
        total += rating
        if value == layout.PASS:
            continue
        if not site.pool:
            label = it.tables.labels[site.first_label + index_in(value)]
            _add_member(state, label, rating, chance, int(place == taken))
            continue
        while walked < value // layout.GROUP_STEP:
            next_group(it.group, group, 0, layout.NO_OPTION)
            walked += 1
        last = -1
        for run in range(it.group[layout.RUN_COUNT]):
            item = it.group[layout.COUNTS + site.capacity + run]
            label = it.tables.labels[site.first_label + index_in(item)]
            # Marked pieces of one kind are runs side by side.
            if it.group[group + layout.COUNTS + run] and label != last:
                _add_member(state, label, rating, chance, int(place == taken))
                last = label
    return total


@inlined
def _note_choice(state: WatcherState, m: Memory, seat: int, taken: int) -> None:
    it = unpacked(state)
    watch = it.watch[0]
    site = it.tables.sites[m[r.PC]]
    count = 1 if m[r.OPTION_COUNT] == 1 else it.learner.nodes[0].count
    total = _list_members(state, m, site, taken)
    # How often this option is seen here, in ordinary games and experiments together.
    seen = it.learner.ratings[taken].chance
    if watch.occasions < watch.reach:
        seen += watch.experiments / watch.reach / count
    for place in range(watch.members):
        slot = site.way * watch.labels + it.listed[place]
        member = it.members[it.listed[place]]
        others = count - member.options
        factor = 0.0
        if others > 0:
            weight = max(member.chance, LEAST_WEIGHT)
            if seen:
                factor = weight / seen / (member.options if member.is_taken else -others)
            if not watch.is_an_experiment:
                gain = member.ratings / member.options - (total - member.ratings) / others
                it.sums[slot].compared += 1
                it.sums[slot].weight += weight
                it.sums[slot].rated += weight * gain
        _add_share(it, slot, seat, factor, member.is_taken)
        member.options = member.ratings = member.chance = 0
        member.is_taken = False
    watch.members = 0


def _choose(state: WatcherState, instructions: Code, m: Memory, rng: Rng) -> int:
    it = unpacked(state)
    watch = it.watch[0]
    learner = it.learner
    option = call(learner.choose[0].function, learner.choose[0].state, instructions, m, rng)
    if not _has_room(watch):
        return option
    seat = chooser(records(instructions), m)
    is_watched = it.tables.sites[m[r.PC]].way != NO_WAY
    is_counted = is_watched and not watch.is_an_experiment
    is_open = m[r.OPTION_COUNT] > 1
    taken = 0
    if is_open:
        node = learner.nodes[0]
        taken = (option - node.first) // node.stride
        if is_watched and watch.is_an_experiment:
            if not watch.occasions:
                watch.target = random_below(rng, watch.reach)
            if watch.occasions == watch.target:
                taken = random_below(rng, node.count)
                option = node.first + taken * node.stride
                is_counted = True
        it.outlooks[seat - 1] = learner.ratings[taken].heads[watch.head]
    if is_open or is_counted:
        _add_moment(it, seat, not is_open)
    if is_counted:
        _note_choice(state, m, seat, taken)
    watch.occasions += is_watched and is_open
    return option


@inlined
def _list_what_may_be_drawn(
    state: WatcherState, code: Code, m: Memory, pile: int, outcome: int
) -> float:
    """Returns how many pieces there are."""
    it = unpacked(state)
    kinds = it.tables.kinds
    before = code[m[r.PC] - 1]
    if before.op == i.LIST_PACKET:
        counts = before.a + layout.COUNTS
        for run in range(m[before.a + layout.RUN_COUNT]):
            kind = m[m[counts + m[before.b] + run] + layout.KIND]
            _add_member(state, kinds[kind], 0.0, float(m[counts + run]), int(run == outcome))
        return m[before.a + layout.SIZE]
    drawn = outcome
    if code[m[r.PC]].op == i.ROLL:
        first, _, width = slots_of(m, pile)
        drawn = m[first + outcome * width + layout.KIND]
    kind = piles.next_kind(m, pile, -1)
    while kind >= 0:
        _add_member(state, kinds[kind], 0.0, float(m[pile + 1 + kind]), int(kind == drawn))
        kind = piles.next_kind(m, pile, kind)
    return m[pile]


@inlined
def _note_draw(state: WatcherState, code: Code, m: Memory, outcome: int) -> None:
    it = unpacked(state)
    watch = it.watch[0]
    event = m[r.LOG_AT] - ev.EVENT_WIDTH
    if not m[r.LOG] <= event < m[r.LOG_END] or not ev.DEALT <= m[event] <= ev.TURNED_UP:
        return
    seat, pile = m[event + 2], m[event + 3]
    way = it.tables.piles[pile].way_to_elsewhere
    if m[event] == ev.DEALT:
        if it.tables.piles[seat].is_kept:
            way = it.tables.piles[pile].way_to_a_player
        seat = it.tables.piles[seat].seat
    seat = max(seat, int(it.dimensions[0].is_one_side))
    if way == NO_WAY or not seat:
        return
    _add_moment(it, seat, True)
    size = _list_what_may_be_drawn(state, code, m, pile, outcome)
    for place in range(watch.members):
        slot = way * watch.labels + it.listed[place]
        member = it.members[it.listed[place]]
        chance = member.chance / size
        factor = 0.0
        if chance < 1:
            factor = (member.is_taken - chance) / (1 - chance)
            it.sums[slot].compared += 1
            it.sums[slot].weight += chance
        _add_share(it, slot, seat, factor, member.is_taken)
        member.options = member.chance = 0
        member.is_taken = False
    watch.members = 0


@inlined
def _settle_accounts(it: WatcherState, m: Memory) -> None:
    watch = it.watch[0]
    for seat in range(m[r.SEATS]):
        it.outlooks[seat] = result(it.dimensions[0], m, seat + 1, watch.head, 0)
    for place in range(watch.moments - 1, -1, -1):
        moment = it.moments[place]
        moment.outlook = it.outlooks[moment.seat - 1]
        if not moment.is_a_draw:
            it.outlooks[moment.seat - 1] += (1 - _TRACE_DECAY) * (moment.expected - moment.outlook)
    for place in range(watch.shares):
        share = it.shares[place]
        moment = it.moments[share.moment]
        sums = it.sums[share.slot]
        final = result(it.dimensions[0], m, moment.seat, watch.head, 0)
        rated = moment.outlook if moment.is_a_draw else moment.expected
        sums.rated += share.factor * (rated - moment.expected)
        sums.correction += share.factor * (final - rated)
        if share.is_first:
            sums.holders += 1
            sums.results += final
    watch.most_occasions = max(watch.most_occasions, watch.occasions)


def _observe(state: WatcherState, code: Code, m: Memory, moment: int, number: int) -> int:
    it = unpacked(state)
    watch = it.watch[0]
    if moment == interface.STARTED:
        watch.game += 1
        watch.occasions = watch.moments = watch.shares = 0
        for seat in range(m[r.SEATS]):
            it.outlooks[seat] = watch.usual
    elif moment == interface.ROLLING and not watch.is_an_experiment and _has_room(watch):
        _note_draw(state, records(code), m, number)
    elif moment == interface.ENDED:
        _settle_accounts(it, m)
    return 0


@dataclass(frozen=True, eq=False)
class Watcher:
    """It has one state, and so plays on one thread."""

    state: WatcherState
    inner: Agent
    name: str = "learner"

    @staticmethod
    def of(learner: LearnerBot, tables: WayTables, ways: int, head: int) -> "Watcher":
        program = learner.features.image.program
        labels = len(program.labels)
        rater, inner = learner.watched()
        state = WatcherState(
            watch=blanks(Watch, 1),
            learner=rater,
            dimensions=learner.features.map.dimensions,
            tables=tables,
            sums=blanks(Sums, ways * labels),
            last_held=np.zeros(ways * labels * program.seats, np.int64),
            moments=blanks(Moment, _MOMENTS),
            shares=blanks(Share, _SHARES),
            members=blanks(Member, labels),
            listed=np.zeros(labels, np.int64),
            outlooks=np.zeros(program.seats),
            group=np.zeros(2 * layout.COUNTS + 4 * tables.sites[:]["capacity"].max(), np.int64),
        )
        state.watch[0].head = head
        state.watch[0].labels = labels
        state.watch[0].seats = program.seats
        return Watcher(state, inner)

    def agent(self) -> Agent:
        return Agent(
            chooser_callback(_choose, self.state),
            (*self.inner.observers, observer_callback(_observe, self.state)),
            self.inner.cells,
            reads_log=True,
            sees_chance=True,
            helpers=(self.inner,),
        )
