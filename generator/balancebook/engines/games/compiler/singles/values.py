"""What an expression compiles to."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from balancebook.engines.games.compiler.assembly.assembler import Operand, Region
from balancebook.engines.games.compiler.assembly.catalogue import Entries
from balancebook.language.objects import Missing, Object, Pool


@dataclass(frozen=True)
class Known:
    """The same in every play."""

    obj: Object


@dataclass(frozen=True, eq=False)
class Indexed:
    """One of some known things. An entry that is `Missing` is a fault if it is used."""

    index: Operand
    entries: Entries


@dataclass(frozen=True, eq=False)
class Slotted(Indexed):
    """A piece that may have a slot, and so an identity and marks."""

    tagged: Operand
    slot: Operand | None = None  # where that is known with no search
    pile: str = ""  # whose slot that is


@dataclass(frozen=True)
class Ratio:
    """A fraction, whose bottom is above 0."""

    top: Operand
    bottom: Operand = 1
    is_seat: bool = False
    was_a_piece: bool = False  # it may be the value of a piece that was kept beside numbers
    may_be_none: bool = False  # a seat, with 0 for none


@dataclass(frozen=True)
class Root:
    """The square root of a number. It can only be rounded."""

    square: Ratio


@dataclass(frozen=True)
class Meld:
    """One of `sets`, `runs` or `groups`. Each field emits its code when it is read."""

    fields: dict[str, Callable[[], "Compiled"]]
    has_numbers: Callable[[], Operand] = lambda: 1  # a set of text has only a size


@dataclass(frozen=True)
class Nested:
    """A place in one of the streams that another is made of."""

    pool: "Stream"
    cursor: "Cursor"
    times: Operand = 1  # how many copies of that stream there are


# Where a stream's loop has got to: a list's index from 0, a pile's kind, or the region of a group.
Cursor = Operand | Nested


def index_of(cursor: Cursor) -> Operand:
    assert not isinstance(cursor, Nested)
    return cursor


def region_of(cursor: Cursor) -> Region:
    assert isinstance(cursor, Region)
    return cursor


@dataclass(frozen=True)
class Stream:
    """A pool. Streams of one origin have the same cursors, so they pair up."""

    origin: Hashable
    walk: Callable[[Callable[[Cursor], None]], None]  # emits a loop round the code that it is given
    item: Callable[[Cursor], "Compiled"]
    copies: Callable[[Cursor], Operand]
    capacity: int  # the most runs that it may have
    length: Operand | None = None  # of a list, in which each item has one copy
    size: Operand | None = None  # where that needs no loop
    is_distinct: bool = False  # no two runs are alike, and they come in their component's order
    keeps_order: bool = False  # it is a list in some plays, so its runs are not to be sorted
    is_fixed: bool = False  # no statement can change it
    pile: tuple[str, Operand] | None = None  # the name and address of the pile whose kinds it walks
    is_one_row: bool = False  # it walks the slots of one pile


Compiled = Known | Indexed | Ratio | Root | Meld | Stream


def entries_of(value: Compiled) -> Entries:
    """What it may be, or nothing if it is worked out in play."""
    if isinstance(value, Known):
        return (value.obj,)
    return value.entries if isinstance(value, Indexed) else ()


def is_pool(value: Compiled) -> bool:
    usable = (it for it in entries_of(value) if not isinstance(it, Missing))
    return isinstance(value, Stream) or isinstance(next(usable, None), Pool)
