"""Work an operation out beforehand, for each thing that its operand may be."""

from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction

from balancebook.core.errors import DesignError
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Operand,
    fits,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries
from balancebook.engines.games.compiler.singles.values import Compiled, Indexed, Known
from balancebook.engines.games.program import instructions as i
from balancebook.language.objects import Lookup, Missing, Object, Pool


def _key(obj: Object) -> Hashable:
    return id(obj) if isinstance(obj, Pool | Lookup) else (type(obj).__name__, obj)


def _attempt(function: Callable[..., Object], *arguments: Object) -> Object:
    try:
        for argument in arguments:
            if isinstance(argument, Missing):
                return argument
        return function(*arguments)
    except DesignError as error:
        return Missing.of(error)


def can_tabulate(values: Sequence[Compiled]) -> bool:
    indexed = {(it.index, len(it.entries)) for it in values if isinstance(it, Indexed)}
    return len(indexed) < 2 and all(isinstance(it, Known | Indexed) for it in values)


def tabulate(
    asm: Assembler, name: Hashable, function: Callable[..., Object], *values: Compiled
) -> Compiled:
    """`name` stands for the function. The values must pass `can_tabulate`. No code is emitted."""
    indexed = next((it for it in values if isinstance(it, Indexed)), None)
    keys = [
        _key(it.obj) if isinstance(it, Known) else id(it.entries)
        for it in values
        if isinstance(it, Known | Indexed)
    ]

    def work() -> Entries:
        count = len(indexed.entries) if indexed else 1
        columns = [
            [it.obj] * count if isinstance(it, Known) else it.entries
            for it in values
            if isinstance(it, Known | Indexed)
        ]
        results: dict[Hashable, Object] = {}
        found = []
        for row in zip(*columns, strict=True) if columns else [()]:
            if (key := tuple(map(_key, row))) not in results:
                results[key] = _attempt(function, *row)
            found.append(results[key])
        return tuple(found)

    entries = asm.catalogue.remembered((name, *keys), values, work)
    return Indexed(indexed.index, entries) if indexed else Known(entries[0])


def guard(asm: Assembler, value: Known | Indexed) -> None:
    """Stop play at a `Missing` entry. A mistake in every entry is raised at once."""
    entries = (value.obj,) if isinstance(value, Known) else value.entries
    missing = asm.catalogue.remembered(
        ("missing", id(entries)), entries, lambda: [it for it in entries if isinstance(it, Missing)]
    )
    if not missing:
        return
    if len(missing) == len(entries) and all(it.is_mistake for it in missing):
        raise missing[0].error()
    faults = ConstantTable(
        tuple(asm.fault(it.error().problems) if isinstance(it, Missing) else 0 for it in entries)
    )
    asm.emit(i.FAIL, asm.load(faults, value.index if isinstance(value, Indexed) else 0), 0)


def load_whole(asm: Assembler, value: Compiled) -> Operand:
    """Of a table of whole numbers."""
    assert isinstance(value, Known | Indexed)
    guard(asm, value)
    if isinstance(value, Known):
        return fits(int(value.obj)) if isinstance(value.obj, Fraction) else 0
    entries = value.entries
    table = asm.catalogue.remembered(
        ("whole", id(entries)),
        entries,
        lambda: ConstantTable(
            tuple(fits(int(it)) if isinstance(it, Fraction) else 0 for it in entries)
        ),
    )
    return asm.load(table, value.index)
