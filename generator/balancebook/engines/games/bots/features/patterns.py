"""Small groups of spaces, whose contents together make one input. They are known as n-tuples."""

from collections.abc import Hashable, Iterator, Sequence

from balancebook.engines.games.program.program import Traits

_LONGEST = 4
_MOST_CODES = 700


def _shapes(traits: Traits, spaces: set[int], size: int) -> Iterator[tuple[str, tuple[int, ...]]]:
    for line in traits.lines:
        for start in range(len(line) - size + 1):
            yield "line", line[start : start + size]
    for one in sorted(spaces & traits.neighbours.keys()):
        for other in (it for it in traits.neighbours[one] if it > one):
            # On hexes this is a rhombus, and across a corner of squares it is a block of four.
            between = sorted({*traits.neighbours[one]} & {*traits.neighbours[other]})
            if 0 < len(between) <= size - 2:
                yield "block", (one, other, *between)
            elif not traits.lines:
                yield "link", (one, other)


def patterns_on(
    traits: Traits, spaces: Sequence[int], radix: int
) -> list[tuple[Hashable, tuple[int, ...]]]:
    """Each with its family, whose members share what they learn. A space may be in so many states."""
    size = max(it for it in range(_LONGEST + 1) if radix**it <= _MOST_CODES)
    if size < 2:
        return []
    among = set(spaces)
    found = {
        frozenset(members): ((shape, len(members)), members)
        for shape, members in _shapes(traits, among, size)
        if among.issuperset(members)
    }
    return list(found.values())
