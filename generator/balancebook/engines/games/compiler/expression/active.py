"""Go through the pieces whose `when` and `adjust` are in force."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Operand,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import pool_functions, streams
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.tables import tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Ratio,
    Slotted,
    index_of,
)
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import ROLE, ROLE_EFFECT, effect_text
from balancebook.engines.games.rules.players import needs_player
from balancebook.language.objects import is_none


@dataclass(frozen=True)
class ActivePiece:
    piece: Slotted  # among the kinds
    field: str
    pile: Operand  # or 0 for a role
    owner: Operand | None  # or None on the table, with no current player


@dataclass(frozen=True)
class Effects:
    """Some of the `when`s or `adjust`s in one field, by the kinds that have them."""

    statements: list[st.Lasting]
    holders: list[Entries]  # the kinds that have each
    rank: ConstantTable  # each kind's place among those that have the same text
    # A kind may have several. Each table gives a place in `statements` from 1, or 0.
    layers: list[ConstantTable]

    @staticmethod
    def of(frame: Frame, field: str, wanted: Sequence[st.Lasting]) -> "Effects":
        kinds = frame.whole.memory_map.kinds
        catalogue = frame.asm.catalogue

        def work() -> Effects:
            users: dict[str, list[int]] = {}
            ranks = []
            for kind, piece in enumerate(kinds):
                ranks.append(len(alike := users.setdefault(effect_text(piece, field), [])))
                alike.append(kind)
            found = Effects([], [], ConstantTable(tuple(ranks)), [])
            layers: list[list[int]] = []
            chosen = set(wanted)
            for text, places in users.items():
                own = [it for it in frame.game.lasting.get(field, {}).get(text, ()) if it in chosen]
                layers += [[0] * len(kinds) for _ in own[len(layers) :]]
                for layer, it in zip(layers, own, strict=False):
                    found.statements.append(it)
                    found.holders.append(catalogue.shared(kinds[n] for n in places))
                    for kind in places:
                        layer[kind] = len(found.statements)
            found.layers.extend(ConstantTable(tuple(it)) for it in layers)
            return found

        return catalogue.remembered(("lasting", field, id(kinds), *wanted), kinds, work)

    def narrowed(self, asm: Assembler, piece: Slotted, number: int) -> Slotted:
        """As one of the kinds that have this statement."""
        entries = self.holders[number]
        return Slotted(
            asm.load(self.rank, piece.index) if entries[1:] else 0,
            entries,
            piece.tagged,
            piece.slot,
            piece.pile,
        )


def each_in_force(
    frame: Frame, wanted: Sequence[st.Lasting], visit: Callable[[ActivePiece], None]
) -> None:
    """Those that may have one of these. The table's, and then each seat's from the current player round."""
    asm = frame.asm
    game = frame.game
    memory_map = frame.whole.memory_map

    def in_pile(name: str, address: Operand, owner: Operand | None) -> None:
        field = game.piles[name].active
        if not (layers := Effects.of(frame, field, wanted).layers):
            return
        frame.guard(name, address)
        pieces = streams.of_pile(asm, name, address, memory_map.kinds, None)
        holders = replace(pieces, item=lambda kind: Ratio(asm.load(layers[0], index_of(kind))))
        with asm.when(pool_functions.count(asm, holders).top):
            row = memory_map.row(name, address)
            slots = row.slots(asm, row.size(asm))

            def one(piece: Compiled, _: Operand) -> None:
                assert isinstance(piece, Slotted)
                visit(ActivePiece(piece, field, address, owner))

            streams.each(asm, slots, one)

    def in_piles(seat: Operand | None) -> None:
        for name, pile in game.piles.items():
            declared = game.declared[name]
            if pile.active and declared.is_personal == (seat is not None):
                with (
                    asm.counting(len(declared.per.items))
                    if declared.per
                    else nullcontext(0) as item
                ):
                    in_pile(name, memory_map.address(asm, name, seat, item), seat or frame.me)

    texts = {effect_text(it, ROLE_EFFECT) for it in game.roles.items} if game.roles else ()
    has_roles = any(
        it in wanted for text in texts for it in game.lasting.get(ROLE_EFFECT, {}).get(text, ())
    )
    in_piles(None)
    seat = asm.copy(frame.me or 1)
    is_for_the_actor = frame.me is not None and all(it.is_own for it in wanted)
    with nullcontext() if is_for_the_actor else asm.counting(game.players):
        # One who is out still has their own adjustments, so that they keep their score.
        is_in = asm.compute(i.EQUAL, frame.went_out(seat), 0)
        with asm.when(
            is_in if is_in == 1 else asm.add(is_in, asm.compute(i.EQUAL, seat, frame.me or 0))
        ):
            if has_roles:
                role = frame.declared(ROLE, seat, None)
                assert isinstance(role, Indexed)
                with asm.when(role.index):
                    visit(ActivePiece(_as_a_kind(frame, role), ROLE_EFFECT, 0, seat))
            in_piles(seat)
        asm.emit(i.MOVE, seat, frame.next_seat(seat, 1))


def _as_a_kind(frame: Frame, role: Indexed) -> Slotted:
    asm = frame.asm
    kinds = frame.whole.memory_map.kinds
    something = tabulate(asm, "a role", lambda it: role.entries[1] if is_none(it) else it, role)
    return Slotted(Sort(kinds).encode(asm, something), kinds, 0)


def check_has_player(frame: Frame, found: ActivePiece, effects: Effects, number: Operand) -> None:
    """A piece on the table acts as the current player, and there may be none."""
    if found.owner is None:
        error = refuse(
            "a piece on the table acts as the current player, and there is none here",
            "put this under `each player:` or `as seat(1):`",
        )
        fault = frame.asm.fault(error.problems)
        faults = [fault * needs_player(frame.game, it) for it in effects.statements]
        frame.asm.emit(i.FAIL, frame.asm.load(ConstantTable((0, *faults)), number), 0)
