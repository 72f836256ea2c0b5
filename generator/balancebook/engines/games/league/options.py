"""Number the options of a game's choices by their names."""

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.league.performance import Option
from balancebook.engines.games.play.narration import option_in_words
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.endings import distinct
from balancebook.engines.games.program.program import Program


def named(program: Program, sites: Array, values: Array) -> tuple[list[Option], Array]:
    """The different options, in the order of the rules, and which one each offer is. Groups go by their size."""
    is_group = np.isin(sites, [pc for pc, site in program.sites.items() if site.group]) & (
        values != i.PASS
    )
    pairs, codes = distinct(sites, np.where(is_group, values % i.GROUP_STEP, values))
    numbers: dict[Option, int] = {}
    places = []
    for pc, value in pairs:
        site = program.sites[pc]
        is_number = value != i.PASS and (site.labels is None or bool(site.group))
        label = value if is_number else option_in_words(program, site, value)
        places.append(numbers.setdefault((site.name, label), len(numbers)))
    return list(numbers), np.array(places, np.int64)[codes]
