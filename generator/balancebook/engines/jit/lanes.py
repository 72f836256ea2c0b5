"""A short row of floats that compiled code keeps in the processor's vector registers.

`+`, `-` and `*` work lane by lane. A loop over an array would store and load it at every step.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from balancebook.engines.arrays import Array
from balancebook.engines.jit.pages import on_fresh_pages

WIDTH = 64
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDEX = ir.IntType(32)


def blank_rows(count: int) -> Array:
    """Room for so many, one after another, each starting on a cache line."""
    return on_fresh_pages(count * WIDTH, np.float32)


if TYPE_CHECKING:

    class Lanes:
        def __add__(self, other: "Lanes") -> "Lanes": ...
        def __sub__(self, other: "Lanes") -> "Lanes": ...
        def __mul__(self, other: "Lanes") -> "Lanes": ...

    def load(rows: Array, row: int) -> Lanes: ...

    def store(rows: Array, row: int, lanes: Lanes) -> None: ...

    def filled(number: float) -> Lanes: ...

    def if_positive(test: Lanes, then: Lanes) -> Lanes:
        """And otherwise 0."""

    def rounded(lanes: Lanes) -> Lanes: ...

    def total(lanes: Lanes) -> float: ...

else:

    class Lanes(types.Type):
        pass

    _LANES = Lanes("lanes")

    @register_model(Lanes)
    class _Model(models.PrimitiveModel):
        def __init__(self, manager: Any, kind: Any) -> None:
            super().__init__(manager, kind, _VECTOR)

    def _define(sign: Callable[..., Any], instruction: str) -> None:
        type_callable(sign)(lambda context: lambda a, b: _LANES if a == b == _LANES else None)
        lower_builtin(sign, Lanes, Lanes)(
            lambda context, builder, signature, values: getattr(builder, instruction)(*values)
        )

    _define(operator.add, "fadd")
    _define(operator.sub, "fsub")
    _define(operator.mul, "fmul")

    def _address(builder: Any, rows: Any, row: Any) -> Any:
        return builder.gep(builder.bitcast(rows, _VECTOR.as_pointer()), [row], source_etype=_VECTOR)

    def _shuffled(builder: Any, lanes: Any, places: Any) -> Any:
        order = ir.Constant(ir.VectorType(_INDEX, len(places)), list(places))
        return builder.shuffle_vector(lanes, lanes, order)

    @intrinsic
    def load(typing_context: Any, rows: Any, row: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_address(builder, *values), align=4, typ=_VECTOR)

        return _LANES(types.CPointer(types.float32), types.int64), emit

    @intrinsic
    def store(typing_context: Any, rows: Any, row: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            builder.store(values[2], _address(builder, *values[:2]), align=4)
            return context.get_dummy_value()

        return types.none(types.CPointer(types.float32), types.int64, _LANES), emit

    @intrinsic
    def filled(typing_context: Any, number: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            first = builder.insert_element(_VECTOR(None), values[0], _INDEX(0))
            return _shuffled(builder, first, [0] * WIDTH)

        return _LANES(types.float32), emit

    @intrinsic
    def if_positive(typing_context: Any, test: Any, then: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            zeros = _VECTOR(None)
            return builder.select(builder.fcmp_ordered(">", values[0], zeros), values[1], zeros)

        return _LANES(_LANES, _LANES), emit

    @intrinsic
    def rounded(typing_context: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            kind = ir.FunctionType(_VECTOR, [_VECTOR])
            name = f"llvm.rint.v{WIDTH}f32"
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

        return _LANES(_LANES), emit

    @intrinsic
    def total(typing_context: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            (rest,) = values
            while (half := rest.type.count // 2) > 0:
                halves = (_shuffled(builder, rest, range(at, at + half)) for at in (0, half))
                rest = builder.fadd(*halves)
            return builder.extract_element(rest, _INDEX(0))

        return types.float32(_LANES), emit
