"""How the piece that an option names stands to those in each pile.

Its *relatives* are those of its kind, or of its class with a higher or a lower value. Counting them
tells a bot that this is the highest heart left, or a third of a colour, whichever suit or colour it is.
"""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import Program

_MOST_CLASSES = 2


def _relations(program: Program) -> Iterator[tuple[Hashable, Array]]:
    traits = program.traits
    kinds = len(program.kinds)
    classes = [traits.classes.get(it, {}) for it in program.kinds]
    values = np.array(
        [float(traits.amounts.get(it, {}).get("value", np.nan)) for it in program.kinds]
    )
    is_higher = values > values[:, None]
    yield "kind", np.eye(kinds, dtype=bool)
    fields = Counter(name for it in classes for name in it)
    found = 0
    for name, count in fields.most_common():
        names, codes = np.unique([it.get(name, "") for it in classes], return_inverse=True)
        if 1 < len(names) < count and found < _MOST_CLASSES:
            found += 1
            is_alike = codes == codes[:, None]
            yield (name, "not higher"), is_alike & ~is_higher
            yield (name, "higher"), is_alike & is_higher
    if not found:
        yield "higher", is_higher


def relatives(program: Program) -> tuple[list[Hashable], Array]:
    """Each relation's name, and by kind and relation a mask of kinds, in blocks as a pile's index has."""
    found = {name: it for name, it in _relations(program) if it.any()}
    blocks = layout.blocks(len(program.kinds))
    masks = np.zeros((len(program.kinds), len(found), blocks * layout.BLOCK // 8), np.uint8)
    for place, it in enumerate(found.values()):
        bits = np.packbits(it, 1, bitorder="little")
        masks[:, place, : bits.shape[1]] = bits
    return list(found), masks.ravel().view("<i8").astype(np.int64)
