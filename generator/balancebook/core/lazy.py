"""A property that is worked out once, for objects that several threads use."""

from collections.abc import Callable
from threading import RLock
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    """Python 3.11's `cached_property` has one lock for all instances, and later ones have none."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make = make
        self._name = make.__name__
        self.__doc__ = make.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        known = vars(instance)
        with known.setdefault(f"{self._name} lock", RLock()):
            if self._name not in known:
                known[self._name] = self._make(instance)
        found: T = known[self._name]
        return found
