"""Where players keep secrets, a learner plays its *average strategy* in the situations that it knows well.

Its latest strategy keeps shifting to answer itself. As in fictitious play, it is the average that settles.
"""

from balancebook.engines.games.bots.constants import CHOICE_SALT, FAMILIAR, OPTION_SALT
from balancebook.engines.games.bots.features import view
from balancebook.engines.games.bots.learner.afterstates import world_at
from balancebook.engines.games.bots.learner.arrays import AT_RANDOM, BANNED, LearnerState
from balancebook.engines.games.bots.network.table import entry_for, new_entry
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.compiler import inlined, spliced


@inlined
def _key(it: LearnerState, seat: int, place: int) -> int:
    choice = view.site_of(it.feature_map, world_at(it, 0), seat).choice
    return it.nodes[0].hashed + choice * CHOICE_SALT + (place + 1) * OPTION_SALT


@spliced
def count_move(it: LearnerState, seat: int, place: int) -> None:
    """After `rate_options`. The entry's first mean holds the weight of its moves."""
    key = _key(it, seat, place)
    found = entry_for(it.network, key)
    if found < 0:
        found = new_entry(it.network, key)
    if found >= 0:
        it.network.table[found].count += 1
        it.network.table[found].means[0] += it.policy[0].move_weight


@spliced
def mix_in_average(it: LearnerState, seat: int) -> None:
    """After `rate_options`, it changes the chances."""
    if it.bans[it.feature_map.site_at[world_at(it, 0)[r.PC]]] == AT_RANDOM:
        return
    visits = total = 0.0
    for place in range(it.nodes[0].count):
        found = entry_for(it.network, _key(it, seat, place))
        it.ratings[place].weight = 0.0
        if found >= 0 and it.ratings[place].utility > BANNED:
            it.ratings[place].weight = it.network.table[found].means[0]
            visits += it.network.table[found].count
            total += it.ratings[place].weight
    trust = visits / (visits + FAMILIAR)
    for place in range(it.nodes[0].count if total else 0):
        rating = it.ratings[place]
        rating.chance += trust * (rating.weight / total - rating.chance)
