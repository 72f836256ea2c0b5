"""Read a seat's features at a choice, and its reward at the end."""

import numpy as np

from balancebook.engines.games.bots.features import arrays
from balancebook.engines.games.bots.features.arrays import FeatureMap, GameTraits, Observation
from balancebook.engines.games.machine.control import Code, Memory, chooser
from balancebook.engines.games.machine.positions import hash_of, mixed, pack
from balancebook.engines.games.machine.slots import index_in
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.compiler import compiled, inlined


@compiled
def observe(code: Code, m: Memory, feature_map: FeatureMap, seen: Observation) -> int:
    """Fill in the features. Returns a hash of them and of the options."""
    site = feature_map.sites[feature_map.site_at[m[r.PC]]]
    traits = feature_map.traits[0]
    seat = chooser(code, m)
    features = seen.features
    for feature in range(traits.features):
        features[feature] = 0
    features[arrays.CONSTANT] = 1
    features[arrays.SEAT_NUMBER] = seat
    hashed = seat * feature_map.salts[arrays.SEAT_NUMBER]
    for term in range((seat - 1) * traits.terms, seat * traits.terms, 2):
        feature = feature_map.terms[term]
        amount = m[feature_map.terms[term + 1]]
        features[feature] += amount
        hashed += amount * feature_map.salts[feature]
    for term in range(site.first_scratch, site.last_scratch, 3):
        feature = feature_map.scratch[term]
        amount = m[feature_map.scratch[term + 1]]
        if amount > layout.NO_OPTION:
            amount = index_in(amount)
        if feature_map.scratch[term + 2]:
            feature += amount
            amount = 1
        features[feature] = amount
        hashed += amount * feature_map.salts[feature]
    if traits.is_open:
        # The position itself has the rules' own counters, and not the turn, which may not matter.
        hashed = int(np.int64(hash_of(seen.packed, 0, pack(code, m, 0, seen.packed, 0))))
    menu = np.uint64(site.choice + 1)
    for option in range(m[r.OPTIONS], m[r.OPTIONS] + m[r.OPTION_COUNT]):
        value = m[option]
        # Places in the rules that look alike may number the same label differently.
        if site.encoding == arrays.LABEL and not site.pool and value != layout.PASS:
            value = feature_map.label_rows[site.rows_at + value % layout.GROUP_STEP]
        menu = mixed(mixed(menu, value), 0)
    m[r.BOTS_WORK] += (traits.features + traits.terms + m[r.OPTION_COUNT]) >> 2
    return int(np.int64(mixed(menu, hashed)))


@inlined
def reward(m: Memory, traits: GameTraits, seat: int) -> float:
    """Of a game that is over, on a scale of about 1."""
    cells = r.ENDING + layout.SEAT_CELLS + (seat - 1) * layout.SEAT_WIDTH
    if traits.aim == arrays.WIN:
        aim = 0.0 if m[cells + layout.PLACE] else 1 / m[r.ENDING + layout.WINNERS]
    else:
        cell = cells + (layout.SCORE if traits.aim == arrays.SCORE else layout.LEAD)
        aim = m[cell] / m[cell + 1]
    return (aim - traits.centre) / traits.spread
