"""Call one compiled function from another by its address, so that each is compiled and cached alone.

A callback takes whole numbers and pointers, and returns a whole number. Its first argument may be its
*state*: a named tuple of arrays, which `unpacked` gives back inside it.
"""

import ctypes
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from balancebook.engines.jit.compiler import OPTIONS, compiling
from balancebook.engines.jit.records import Record, Vector

T = TypeVar("T")
R = TypeVar("R", bound=Record)
Signature = tuple[Any, ...]

WHOLE = types.int64
_WORD = ir.IntType(64)
_compiled: dict[tuple[Callable[..., int], Signature], Any] = {}


def pointer_to(dtype: Any) -> Any:
    """For a signature."""
    return types.CPointer(numba.from_dtype(np.dtype(dtype)))


def address_of(function: Callable[..., int], signature: Signature, what: str = "") -> int:
    """It is compiled on first use. If that is slow, `what` names it in a notice."""
    key = function, signature
    if key not in _compiled:
        with compiling(function, what) as is_cached:
            found = numba.cfunc(WHOLE(*signature), cache=is_cached, **OPTIONS)(function)
            _compiled.setdefault(key, found)
    if key not in _compiled:  # the cache could not be written
        _compiled.setdefault(key, numba.cfunc(WHOLE(*signature), **OPTIONS)(function))
    return int(_compiled[key].address)


def _form_of(state: Any) -> Any:
    """All that its type depends on, which is far quicker to find than the type."""
    if isinstance(state, tuple):
        return type(state), *map(_form_of, state)
    assert state.flags.c_contiguous
    return state.dtype


def _type_of(form: Any) -> Any:
    if isinstance(form, tuple):
        return types.NamedTuple(list(map(_type_of, form[1:])), form[0])
    # numba cannot store a bool through a pointer.
    item = types.uint8 if form == np.bool_ else numba.from_dtype(form)
    # A record is changed in place, which numba allows only in an array.
    return types.Array(item, 1, "C") if isinstance(item, types.Record) else types.CPointer(item)


@cache
def _address_with_state(
    function: Callable[..., int], form: Any, signature: Signature, what: str
) -> int:
    return address_of(function, (types.CPointer(_type_of(form)), *signature), what)


def _words(state: Any) -> Iterator[int]:
    if isinstance(state, tuple):
        for part in state:
            yield from _words(part)
    else:
        yield from (state.ctypes.data, len(state))


class Callback:
    """A function with its state. Its arrays live as long as this does."""

    def __init__(
        self, function: Callable[..., int], state: Any, signature: Signature, what: str = ""
    ) -> None:
        self.state = state
        self._words = np.array(list(_words(state)), np.int64)
        address = _address_with_state(function, _form_of(state), signature, what)
        self.handle = address, int(self._words.ctypes.data)

    def __call__(self, *arrays: Any) -> int:
        """From Python, for a callback whose other arguments are all pointers."""
        address, state = self.handle
        function = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * (1 + len(arrays)))
        return int(function(address)(state, *(it.ctypes.data for it in arrays)))


class Handle(Record):
    """A callback, as compiled code holds it."""

    function: int  # or 0 for none
    state: int


def handles(*callbacks: Callback | None) -> Vector[Handle]:
    """The callbacks must be kept for as long as these are used."""
    found: Any = np.array([it.handle if it else (0, 0) for it in callbacks], Handle.dtype)
    return found  # type: ignore[no-any-return]


def _array(context: Any, builder: Any, kind: Any, address: Any, length: Any) -> Any:
    array = context.make_array(kind)(context, builder)
    size = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    data = builder.inttoptr(address, array.data.type)
    populate_array(array, data, [length], [size], size, None)
    return array._getvalue()


if TYPE_CHECKING:

    def call(address: int, *arguments: Any) -> int: ...

    def unpacked(state: T) -> T: ...

    def records(first: Vector[R]) -> Vector[R]: ...

else:

    @intrinsic
    def call(typing_context: Any, address: Any, *arguments: Any) -> Any:
        """An array is passed as a pointer. Nothing checks the arguments against the callback's."""

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            words = []
            for place, kind in enumerate(signature.args[1]):
                value = builder.extract_value(values[1], place)
                if isinstance(kind, types.Array):
                    value = context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array | types.CPointer):
                    words.append(builder.ptrtoint(value, _WORD))
                else:
                    words.append(context.cast(builder, value, kind, WHOLE))
            function = ir.FunctionType(_WORD, [_WORD] * len(words))
            return builder.call(builder.inttoptr(values[0], function.as_pointer()), words)

        return WHOLE(WHOLE, types.StarArgTuple.from_types(arguments)), emit

    @intrinsic
    def unpacked(typing_context: Any, state: Any) -> Any:
        """Arrays of records come back as arrays, and the rest as bare pointers."""

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            first = builder.bitcast(values[0], _WORD.as_pointer())
            words = (builder.load(builder.gep(first, [_WORD(n)])) for n in range(2**31))

            def rebuilt(kind: Any) -> Any:
                if isinstance(kind, types.BaseTuple):
                    return context.make_tuple(builder, kind, [rebuilt(it) for it in kind])
                address = next(words)
                length = next(words)
                if isinstance(kind, types.Array):
                    return _array(context, builder, kind, address, length)
                return builder.inttoptr(address, context.get_value_type(kind))

            return rebuilt(state.dtype)

        return state.dtype(state), emit

    @intrinsic
    def records(typing_context: Any, first: Any) -> Any:
        """A pointer to records, as an array whose length is not known."""
        kind = types.Array(first.dtype, 1, "C")

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return _array(context, builder, kind, builder.ptrtoint(values[0], _WORD), _WORD(0))

        return kind(first), emit
