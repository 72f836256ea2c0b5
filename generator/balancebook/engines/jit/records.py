"""Declare a NumPy record as a class, so that mypy checks its fields and numba gets its dtype.

    class Scores(Record):
        turn: int
        points: Annotated[Vector[int], Layout(np.int16, 4)]

The class is never instantiated. `blank(Scores)` gives a NumPy record with the same attributes.
"""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import (
    Any,
    ClassVar,
    Protocol,
    TypeVar,
    cast,
    get_args,
    overload,
)

import numpy as np
from numpy.typing import NDArray

from balancebook.engines.jit import pages

T = TypeVar("T")

_SCALARS = {int: np.int64, float: np.float64, bool: np.bool_}


class Vector(Protocol[T]):
    """A one-dimensional array. Unlike `NDArray`, it tells mypy the type of an element."""

    @overload
    def __getitem__(self, index: int, /) -> T: ...
    @overload
    def __getitem__(self, index: slice, /) -> NDArray[Any]: ...
    @overload
    def __setitem__(self, index: int, value: T, /) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Any, /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...


class Matrix(Protocol[T]):
    """A two-dimensional array."""

    def __getitem__(self, index: tuple[int, int], /) -> T: ...
    def __setitem__(self, index: tuple[int, int], value: T, /) -> None: ...
    def __len__(self) -> int: ...


@dataclass(frozen=True)
class Storage:
    """How a field is stored. A bare `int`, `float` or `bool` needs none."""

    dtype: type[np.generic]
    shape: int | tuple[int, int] | tuple[()] = ()


class Record:
    """The base of the classes that declare records."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        fields = []
        for name, hint in inspect.get_annotations(cls).items():
            if hasattr(np.record, name):
                raise TypeError(f"NumPy's own attribute `{name}` would hide that field of {cls}")
            layout = Storage(_SCALARS[hint]) if hint in _SCALARS else get_args(hint)[1]
            fields.append((name, layout.dtype, layout.shape))
        cls.dtype = np.dtype((np.record, np.dtype(fields, align=True)))


R = TypeVar("R", bound=Record)


def blanks(record: type[R], count: int) -> Vector[R]:
    """An array of records that are filled with zeros."""
    return cast(Vector[R], pages.zeros(count, record.dtype))


def blank(record: type[R]) -> R:
    return blanks(record, 1)[0]
