"""Use an array as a bare pointer, in compiled code.

numba passes an array as seven words, and tests every signed index for being negative. A pointer is one
word, and has no length.
"""

from typing import TYPE_CHECKING, Any, TypeVar

from numba import types
from numba.extending import intrinsic

from balancebook.engines.jit.records import Vector

T = TypeVar("T")

if TYPE_CHECKING:

    def pointer(array: Vector[T]) -> Vector[T]: ...

    def pointers(arrays: T) -> T: ...

else:

    @intrinsic
    def pointer(typing_context: Any, array: Any) -> Any:
        def first_cell(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return context.make_array(array)(context, builder, arguments[0]).data

        return (types.CPointer(array.dtype)(array), first_cell) if array.layout == "C" else None

    @intrinsic
    def pointers(typing_context: Any, arrays: Any) -> Any:
        """Of a named tuple. Its arrays of records stay as they are."""
        parts = [
            it if isinstance(it.dtype, types.Record) else types.CPointer(it.dtype) for it in arrays
        ]
        result = types.NamedTuple(parts, arrays.instance_class)

        def first_cells(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [builder.extract_value(arguments[0], n) for n in range(len(parts))]
            found = [
                value if part == array else context.make_array(array)(context, builder, value).data
                for value, part, array in zip(values, parts, arrays, strict=True)
            ]
            return context.make_tuple(builder, result, found)

        return result(arrays), first_cells
