"""Fuse pairs of instructions, and shorten jumps.

Every statement's first instruction still runs, so that play shows what it reached.
"""

from collections.abc import Collection
from dataclasses import replace

from balancebook.engines.games.compiler.assembly.assembler import Emitted, Target
from balancebook.engines.games.program import instructions as i

# These always jump, so a copy of one can stand anywhere.
_LOOP_HEADS = (i.LOOP, i.COUNT_UP, i.NEXT_KIND)
_LONGEST_CHAIN = 8
# For each comparison: the jump that is taken when it fails, and whether its operands change places.
_OPPOSITE_JUMPS = {
    i.LESS: (i.JUMP_IF_AT_MOST, True),
    i.AT_MOST: (i.JUMP_IF_LESS, True),
    i.EQUAL: (i.JUMP_IF_UNEQUAL, False),
    i.UNEQUAL: (i.JUMP_IF_EQUAL, False),
}


def fused(one: Emitted, then: Emitted) -> Emitted | None:
    """One instruction for two, if the second is the only reader of the first's result."""
    if not i.TABLE[one.op].is_pure:
        return None
    result, *inputs = one.operands
    if (
        one.op in _OPPOSITE_JUMPS
        and then.op == i.JUMP_IF_EQUAL
        and then.operands[1:] == (result, 0)
    ):
        op, is_reversed = _OPPOSITE_JUMPS[one.op]
        return Emitted(op, (then.operands[0], *(inputs[::-1] if is_reversed else inputs)), one.at)
    if then.op == i.MOVE and then.operands[1] == result:
        return Emitted(one.op, (then.operands[0], *inputs), one.at)
    return None


def with_short_jumps(
    code: list[Emitted], places: dict[Target, int], landmarks: Collection[Target]
) -> list[Emitted]:
    """A jump to a jump goes straight on, and a jump to a loop's counter does the counting itself."""
    kept = {places[it] for it in landmarks if it in places}

    def onward(label: Target) -> Target:
        for _ in range(_LONGEST_CHAIN):
            there = code[places[label]]
            if there.op != i.JUMP or places[label] in kept:
                break
            assert isinstance(there.operands[0], Target)
            label = there.operands[0]
        return label

    for pc, one in enumerate(code):
        # The kind that was found has copies, so a test of that can be stepped over.
        if (
            one.op == i.NEXT_KIND
            and code[pc + 1].op == i.JUMP_IF_EQUAL
            and code[pc + 1].operands[1:] == (one.operands[3], 0)
        ):
            places[past := Target()] = pc + 2
            one.operands = (*one.operands[:-1], past)
    found = []
    in_a_table = 0
    for one in code:
        if one.op not in (i.CHOOSE, i.CALL):
            one = replace(
                one,
                operands=tuple(onward(it) if isinstance(it, Target) else it for it in one.operands),
            )
        target = one.operands[0] if one.op == i.JUMP and not in_a_table else None
        if (
            isinstance(target, Target)
            and code[places[target]].op in _LOOP_HEADS
            and places[target] not in kept
        ):
            one = code[places[target]]
        found.append(one)
        jumps = one.operands[-1] if one.op == i.BRANCH else max(in_a_table - 1, 0)
        assert isinstance(jumps, int)
        in_a_table = jumps
    return found
