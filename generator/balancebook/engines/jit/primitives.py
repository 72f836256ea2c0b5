"""Operations that a processor does in one step, and that numba does not offer. They work in plain Python too."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from balancebook.engines.jit.records import Vector


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. There must be one."""
    return (bits & -bits).bit_length() - 1


def copy_cells(target: Vector[int], to: int, source: Vector[int], start: int, count: int) -> None:
    """Between bare pointers. The two stretches may overlap."""
    for place, value in enumerate([source[start + n] for n in range(count)]):
        target[to + place] = value


STRETCH = 16


def differences(one: Vector[int], other: Vector[int], start: int) -> int:
    """Between bare pointers: a bit for each of the next STRETCH cells that differs."""
    return sum((one[start + n] != other[start + n]) << n for n in range(STRETCH))


def prefetch(cells: Vector[Any], place: int) -> None:
    """Start to fetch a cell behind a bare pointer, so that a later read need not wait."""


@type_callable(lowest_bit)
def _type_lowest_bit(context: Any) -> Any:
    return lambda bits: types.int64(types.int64)


@lower_builtin(lowest_bit, types.int64)
def _emit_lowest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], cgutils.true_bit)


@type_callable(copy_cells)
def _type_copy_cells(context: Any) -> Any:
    whole = types.int64
    return lambda target, to, source, start, count: types.none(target, whole, source, whole, whole)


@lower_builtin(copy_cells, types.CPointer, types.int64, types.CPointer, types.int64, types.int64)
def _emit_copy_cells(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, to, source, start, count = values
    size = signature.args[0].dtype.bitwidth // 8
    cgutils.raw_memmove(
        builder, builder.gep(target, [to]), builder.gep(source, [start]), count, size
    )
    return context.get_dummy_value()


@type_callable(differences)
def _type_differences(context: Any) -> Any:
    return lambda one, other, start: types.int64(one, other, types.int64)


@lower_builtin(differences, types.CPointer, types.CPointer, types.int64)
def _emit_differences(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    *cells, start = values
    kind = ir.VectorType(ir.IntType(64), STRETCH).as_pointer()
    both = (builder.load(builder.bitcast(builder.gep(it, [start]), kind), align=8) for it in cells)
    bits = builder.bitcast(builder.icmp_signed("!=", *both), ir.IntType(STRETCH))
    return builder.zext(bits, ir.IntType(64))


@type_callable(prefetch)
def _type_prefetch(context: Any) -> Any:
    return lambda cells, place: types.none(cells, types.int64)


@lower_builtin(prefetch, types.CPointer, types.int64)
def _emit_prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    number = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    address = builder.bitcast(builder.gep(values[0], [values[1]]), cgutils.voidptr_t)
    builder.call(function, [address, number(0), number(3), number(1)])  # to read, keep, data
    return context.get_dummy_value()
