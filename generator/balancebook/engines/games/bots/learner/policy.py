"""Give each option of a choice its chance, from what the seat can see."""

import math

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features import arrays
from balancebook.engines.games.bots.features.arrays import FeatureMap, SiteFeatures
from balancebook.engines.games.bots.learner.arrays import (
    AT_RANDOM,
    CELLS_USED,
    MOST_MEMBERS,
    MOST_OPTIONS,
    NOISE,
    SLOTS,
    TABLE_CELLS,
    Parameters,
    Workspace,
)
from balancebook.engines.games.bots.learner.bans import is_banned
from balancebook.engines.games.machine.control import Code, Memory, chooser
from balancebook.engines.games.machine.runs import next_group
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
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


@inlined
def _row_of(m: Memory, feature_map: FeatureMap, site: SiteFeatures, value: int, seat: int) -> int:
    if site.encoding == arrays.LABEL:
        return int(feature_map.label_rows[site.rows_at + value % layout.GROUP_STEP])
    if site.encoding == arrays.SEAT:
        value = (value - seat) % m[r.SEATS]
    bucket = int((value - site.lowest) / site.extent * site.buckets + 1e-9)
    return site.first_row + arrays.OPTION_ROWS + min(max(bucket, 0), site.buckets - 1)


@inlined
def _add_term(space: Workspace, option: int, row: int, amount: float) -> None:
    term = space.weighing[0].terms
    space.term_options[term] = option
    space.term_rows[term] = row
    space.term_amounts[term] = amount
    space.weighing[0].terms += 1


@spliced
def _list_terms(
    m: Memory, feature_map: FeatureMap, space: Workspace, site: SiteFeatures, seat: int
) -> None:
    """An option's score is a sum of rows: its own, or its members' if it is a group."""
    weighing = space.weighing[0]
    group = feature_map.traits[0].group
    place = -1
    weighing.terms = 0
    runs = m[site.pool + layout.RUN_COUNT] if site.pool else 0
    for run in range(runs):
        m[group + layout.COUNTS + run] = 0
    m[group + layout.SIZE] = m[site.least] - 1
    for option in range(weighing.considered):
        value = m[m[r.OPTIONS] + weighing.first_option + option * weighing.stride]
        if value == layout.PASS:
            _add_term(space, option, site.first_row + arrays.PASS_ROW, 1.0)
        elif site.pool:
            while place < value // layout.GROUP_STEP:
                next_group(m, group, site.pool, layout.NO_OPTION)
                place += 1
                m[r.BOTS_WORK] += runs
            _add_term(space, option, site.first_row + arrays.AMOUNT_ROW, m[group + layout.SIZE] / 4)
            plenty = 0
            for run in range(min(runs, MOST_MEMBERS)):
                plenty += m[group + layout.COUNTS + run] * min(
                    m[site.pool + layout.COUNTS + run] - 1, 4
                )
                if m[group + layout.COUNTS + run]:
                    row = _row_of(
                        m,
                        feature_map,
                        site,
                        m[site.pool + layout.COUNTS + site.capacity + run],
                        seat,
                    )
                    _add_term(space, option, row, float(min(m[group + layout.COUNTS + run], 8)))
            # One weight for how common the members are lets it learn about sets of any kind at once.
            _add_term(space, option, site.first_row + arrays.PLENTY_ROW, min(plenty, 40) / 2)
        else:
            _add_term(space, option, _row_of(m, feature_map, site, value, seat), 1.0)
            if site.encoding == arrays.NUMBER:
                amount = min(max(2 * (value - site.lowest) / site.extent - 1, -4.0), 4.0)
                _add_term(space, option, site.first_row + arrays.AMOUNT_ROW, amount)


@spliced
def _entry_for(parameters: Parameters, key: int, options: int, learns: bool) -> int:
    """Where a situation is in the table, or 0. Rare situations wear each other's counts down."""
    slot = parameters.slots[key & (SLOTS - 1)]
    tag = key >> 33
    is_own = slot.tag == tag and slot.options == options
    if slot.at or not learns:
        return slot.at if is_own else 0
    if not is_own and slot.visits:
        slot.visits -= 1
        return 0
    slot.tag = tag
    slot.options = options
    slot.visits += 1
    used = int(parameters.table[CELLS_USED])
    if slot.visits >= _OFTEN and used + 2 * (1 + options) <= TABLE_CELLS:
        slot.at = used
        parameters.table[CELLS_USED] = used + 2 * (1 + options)
    return slot.at


@compiled
def weigh_options(
    code: Code,
    m: Memory,
    feature_map: FeatureMap,
    parameters: Parameters,
    space: Workspace,
    rng: Rng,
    learns: bool,
) -> None:
    """After `observe`. It leaves the chances, and all that training needs, in the workspace."""
    number = feature_map.site_at[m[r.PC]]
    features = feature_map.traits[0].features
    site = feature_map.sites[number]
    weighing = space.weighing[0]
    scores = space.chances
    weighing.stride = 1 + (m[r.OPTION_COUNT] - 1) // MOST_OPTIONS
    weighing.first_option = random_below(rng, weighing.stride) if weighing.stride > 1 else 0
    count = weighing.considered = (
        1 + (m[r.OPTION_COUNT] - 1 - weighing.first_option) // weighing.stride
    )
    _standardise(
        space.seen.features, parameters.centres, parameters.scales, site.choice * features, features
    )
    _list_terms(m, feature_map, space, site, chooser(code, m))
    for option in range(count):
        scores[option] = 0
    weighing.rows = 0
    for term in range(weighing.terms):
        row = space.term_rows[term]
        if not space.is_used[row]:
            space.is_used[row] = True
            space.rows[weighing.rows] = row
            space.row_scores[row] = dot(
                parameters.weights, row * features, space.seen.features, features
            )
            weighing.rows += 1
        scores[space.term_options[term]] += space.term_amounts[term] * space.row_scores[row]
    for place in range(weighing.rows):
        space.is_used[space.rows[place]] = False
    at = weighing.entry = (
        _entry_for(parameters, weighing.key, count, learns) if weighing.stride == 1 else 0
    )
    for option in range(count if at else 0):
        # The log-likelihood that the option's results here differ from the usual by more than noise.
        gap = (parameters.table[at + 3 + 2 * option] - parameters.table[at + 1]) / parameters.table[
            NOISE
        ]
        scores[option] += parameters.table[at + 2 + 2 * option] * gap * abs(gap) / 2
    sharpness = _SHARPNESS if feature_map.traits[0].is_open and not learns else 1.0
    highest = -1e300
    total = 0.0
    for option in range(count):
        if parameters.bans[number] == AT_RANDOM:
            scores[option] = 0
        elif is_banned(
            m, feature_map, parameters.bans, weighing.first_option + option * weighing.stride
        ):
            scores[option] = -1e30
        highest = max(highest, scores[option])
    for option in range(count):
        # Only a banned option has no chance at all.
        gap = (scores[option] - highest) * sharpness
        scores[option] = math.exp(np.float32(max(gap, -30))) if gap > -1e20 else 0
        total += scores[option]
    for option in range(count):
        scores[option] /= total
    m[r.BOTS_WORK] += 20 + 4 * count + weighing.terms + (weighing.rows * features >> 4)


@inlined
def sampled(space: Workspace, rng: Rng) -> int:
    """One of the options considered."""
    ticket = random_float(rng)
    taken = 0
    for option in range(space.weighing[0].considered):
        if space.chances[option] > 0:
            taken = option
            ticket = ticket - space.chances[option]
            if ticket < 0:
                break
    return taken
