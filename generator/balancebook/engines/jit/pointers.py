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

    def further(first: Vector[T], places: int) -> Vector[T]: ...

else:

    @intrinsic
    def pointer(typing_context: Any, array: Any) -> Any:
        def first_cell(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return context.make_array(array)(context, builder, arguments[0]).data

        return (types.CPointer(array.dtype)(array), first_cell) if array.layout == "C" else None

    @intrinsic
    def further(typing_context: Any, first: Any, places: Any) -> Any:
        def later_cell(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.gep(arguments[0], [arguments[1]])

        return first(first, types.int64), later_cell
