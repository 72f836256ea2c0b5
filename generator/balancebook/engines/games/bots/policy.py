"""Give each option of a choice its chance, from what the seat can see."""

import math

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import layout
from balancebook.engines.games.bots.bans import is_banned
from balancebook.engines.games.bots.layout import Brain, Desk, SiteView, View
from balancebook.engines.games.machine.interpreter import Code, Memory
from balancebook.engines.games.machine.positions import hash_of, mixed, pack
from balancebook.engines.games.machine.runs import next_group
from balancebook.engines.games.program import instructions as i
from balancebook.engines.jit.compiler import compiled, inlined, spliced, vectorised
from balancebook.engines.jit.rng import Rng, random_below, random_float

_OFTEN = 4  # visits after which a situation gets its own entry
_SHARPNESS = 4.0  # once trained, it has no need to be unpredictable where nothing is hidden
_FURTHEST = 8.0  # in standard deviations


@vectorised
def dot(weights: Array, at: int, seen: Array, size: int) -> float:
    total = np.float32(0)
    for feature in range(size):
        total += weights[at + feature] * seen[feature]
    return total  # type: ignore[return-value]


@vectorised
def _standardise(seen: Array, centres: Array, scales: Array, at: int, size: int) -> None:
    limit = np.float32(_FURTHEST)
    for feature in range(size):
        seen[feature] = min(
            max((seen[feature] - centres[at + feature]) * scales[at + feature], -limit), limit
        )


@compiled
def observe(code: Code, m: Memory, view: View, desk: Desk) -> None:
    """Fill in the features and their hash."""
    site = view.sites[view.site_at[m[i.PC]]]
    size = view.sizes[0]
    seen = desk.seen
    seat = m[code[m[i.PC]].b]
    features = size.features
    salts = view.salts
    for feature in range(features):
        seen[feature] = 0
    seen[layout.CONSTANT] = 1
    seen[layout.SEAT_NUMBER] = seat
    hashed = seat * salts[layout.SEAT_NUMBER]
    for term in range((seat - 1) * size.terms, seat * size.terms, 2):
        feature = view.terms[term]
        amount = m[view.terms[term + 1]]
        seen[feature] += amount
        hashed += amount * salts[feature]
    for term in range(site.first_scratch, site.last_scratch, 3):
        feature = view.scratch[term]
        amount = m[view.scratch[term + 1]]
        if view.scratch[term + 2]:
            feature = feature + amount
            amount = 1
        seen[feature] = amount
        hashed += amount * salts[feature]
    if size.is_open:
        # The position itself has the rules' own counters, and not the turn, which may not matter.
        hashed = int(np.int64(hash_of(desk.packed, 0, pack(code, m, 0, desk.packed, 0))))
    menu = np.uint64(site.choice + 1)
    for option in range(m[i.OPTIONS], m[i.OPTIONS] + m[i.OPTION_COUNT]):
        value = m[option]
        # Places in the rules that look alike may number the same label differently.
        if site.encoding == layout.LABEL and not site.pool and value != i.PASS:
            value = view.label_rows[site.rows_at + value]
        menu = mixed(mixed(menu, value), 0)
    thought = desk.thought[0]
    thought.key = int(np.int64(mixed(menu, hashed)))
    thought.work += (features + size.terms + m[i.OPTION_COUNT]) >> 2


@inlined
def _row_of(m: Memory, view: View, site: SiteView, value: int, seat: int) -> int:
    if site.encoding == layout.LABEL:
        return int(view.label_rows[site.rows_at + value])
    if site.encoding == layout.SEAT:
        value = (value - seat) % m[i.SEATS]
    bucket = int((value - site.lowest) / site.extent * site.buckets + 1e-9)
    return site.first_row + layout.OPTION_ROWS + min(max(bucket, 0), site.buckets - 1)


@inlined
def _add_term(desk: Desk, option: int, row: int, amount: float) -> None:
    term = desk.thought[0].terms
    desk.term_options[term] = option
    desk.term_rows[term] = row
    desk.term_amounts[term] = amount
    desk.thought[0].terms += 1


@spliced
def _list_terms(m: Memory, view: View, desk: Desk, site: SiteView, seat: int) -> None:
    """An option's score is a sum of rows: its own, or its members' if it is a group."""
    thought = desk.thought[0]
    group = view.sizes[0].group
    place = -1
    thought.terms = 0
    runs = m[site.pool + i.RUN_COUNT] if site.pool else 0
    for run in range(runs):
        m[group + i.COUNTS + run] = 0
    m[group + i.SIZE] = m[site.least] - 1
    for option in range(thought.considered):
        value = m[m[i.OPTIONS] + thought.first_option + option * thought.stride]
        if value == i.PASS:
            _add_term(desk, option, site.first_row + layout.PASS_ROW, 1.0)
        elif site.pool:
            while place < value // i.GROUP_STEP:
                next_group(m, group, site.pool, i.NO_OPTION)
                place = place + 1
                thought.work = thought.work + runs
            _add_term(desk, option, site.first_row + layout.AMOUNT_ROW, m[group + i.SIZE] / 4)
            plenty = 0
            for run in range(min(runs, layout.MOST_MEMBERS)):
                plenty += m[group + i.COUNTS + run] * min(m[site.pool + i.COUNTS + run] - 1, 4)
                if m[group + i.COUNTS + run]:
                    row = _row_of(
                        m, view, site, m[site.pool + i.COUNTS + site.capacity + run], seat
                    )
                    _add_term(desk, option, row, float(min(m[group + i.COUNTS + run], 8)))
            # One weight for how common the members are lets it learn about sets of any kind at once.
            _add_term(desk, option, site.first_row + layout.PLENTY_ROW, min(plenty, 40) / 2)
        else:
            _add_term(desk, option, _row_of(m, view, site, value, seat), 1.0)
            if site.encoding == layout.NUMBER:
                amount = min(max(2 * (value - site.lowest) / site.extent - 1, -4.0), 4.0)
                _add_term(desk, option, site.first_row + layout.AMOUNT_ROW, amount)


@spliced
def _entry_for(brain: Brain, key: int, options: int, learns: bool) -> int:
    """Where a situation is in the table, or 0. Rare situations wear each other's counts down."""
    slot = brain.slots[key & (layout.SLOTS - 1)]
    tag = key >> 33
    is_own = slot.tag == tag and slot.options == options
    if slot.at or not learns:
        return slot.at if is_own else 0
    if not is_own and slot.visits:
        slot.visits -= 1
        return 0
    slot.tag = tag
    slot.options = options
    slot.visits = slot.visits + 1
    used = int(brain.table[layout.CELLS_USED])
    if slot.visits >= _OFTEN and used + 2 * (1 + options) <= layout.TABLE_CELLS:
        slot.at = used
        brain.table[layout.CELLS_USED] = used + 2 * (1 + options)
    return slot.at


@compiled
def weigh_options(
    code: Code, m: Memory, view: View, brain: Brain, desk: Desk, rng: Rng, learns: bool
) -> None:
    """After `observe`. It leaves the chances, and all that training needs, on the desk."""
    number = view.site_at[m[i.PC]]
    features = view.sizes[0].features
    site = view.sites[number]
    thought = desk.thought[0]
    scores = desk.chances
    thought.stride = 1 + (m[i.OPTION_COUNT] - 1) // layout.MOST_OPTIONS
    thought.first_option = random_below(rng, thought.stride) if thought.stride > 1 else 0
    count = thought.considered = (
        1 + (m[i.OPTION_COUNT] - 1 - thought.first_option) // thought.stride
    )
    _standardise(desk.seen, brain.centres, brain.scales, site.choice * features, features)
    _list_terms(m, view, desk, site, m[code[m[i.PC]].b])
    for option in range(count):
        scores[option] = 0
    thought.rows = 0
    for term in range(thought.terms):
        row = desk.term_rows[term]
        if not desk.is_used[row]:
            desk.is_used[row] = True
            desk.rows[thought.rows] = row
            desk.row_scores[row] = dot(brain.weights, row * features, desk.seen, features)
            thought.rows += 1
        scores[desk.term_options[term]] += desk.term_amounts[term] * desk.row_scores[row]
    for place in range(thought.rows):
        desk.is_used[desk.rows[place]] = False
    at = thought.entry = _entry_for(brain, thought.key, count, learns) if thought.stride == 1 else 0
    for option in range(count if at else 0):
        # The log-likelihood that the option's results here differ from the usual by more than noise.
        gap = (brain.table[at + 3 + 2 * option] - brain.table[at + 1]) / brain.table[layout.NOISE]
        scores[option] += brain.table[at + 2 + 2 * option] * gap * abs(gap) / 2
    sharpness = _SHARPNESS if view.sizes[0].is_open and not learns else 1.0
    highest = -1e300
    total = 0.0
    for option in range(count):
        if brain.bans[number] == layout.AT_RANDOM:
            scores[option] = 0
        elif is_banned(m, view, brain, thought.first_option + option * thought.stride):
            scores[option] = -1e30
        highest = max(highest, scores[option])
    for option in range(count):
        # Only a banned option has no chance at all.
        gap = (scores[option] - highest) * sharpness
        scores[option] = math.exp(np.float32(max(gap, -30))) if gap > -1e20 else 0
        total += scores[option]
    for option in range(count):
        scores[option] /= total
    thought.work += 20 + 4 * count + thought.terms + (thought.rows * features >> 4)


@inlined
def sampled(desk: Desk, rng: Rng) -> int:
    """One of the options considered."""
    ticket = random_float(rng)
    taken = 0
    for option in range(desk.thought[0].considered):
        if desk.chances[option] > 0:
            taken = option
            ticket = ticket - desk.chances[option]
            if ticket < 0:
                break
    return taken


@inlined
def reward(m: Memory, view: View, seat: int) -> float:
    """Of a game that is over, on a scale of about 1."""
    size = view.sizes[0]
    cells = i.ENDING + i.SEAT_CELLS + (seat - 1) * i.SEAT_WIDTH
    if size.aim == layout.WIN:
        aim = 0.0 if m[cells + i.PLACE] else 1 / m[i.ENDING + i.WINNERS]
    else:
        cell = cells + (i.SCORE if size.aim == layout.SCORE else i.LEAD)
        aim = m[cell] / m[cell + 1]
    return (aim - size.centre) / size.spread
