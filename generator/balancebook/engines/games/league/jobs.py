"""A league's heavy work, as *jobs*: calls whose results are kept, and which any machine can make.

A job is a method of some part of the league. A worker builds its own league from a `Recipe`, finds that
part by its address, and calls the method. Jobs depend only on their arguments, so it does not matter
where one runs, or whether it was kept.
"""

import base64
import io
import json
import pickle
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from threading import Lock
from typing import Any, TypeVar

import numpy as np

from balancebook.core import codec
from balancebook.core.threads import map_on_threads
from balancebook.engines.arrays import Array
from balancebook.engines.cluster import MOST_WAITING, Cluster

T = TypeVar("T")
# Gives the text that is kept under a key, or else makes it and keeps it.
Keep = Callable[[str, Callable[[], str]], str]
# Each step is an attribute's name, with any arguments to call it with.
Address = tuple[tuple[Any, ...], ...]

_LEAGUES_ON_A_WORKER = 5


@dataclass(frozen=True)
class Recipe:
    key: str
    pickled: bytes  # a function that is given a `Keep`, and builds what addresses start from
    # Earlier leagues go first, so that a worker is not forever building one again.
    rank: int = field(default_factory=count(1).__next__)


@dataclass
class _Sent:
    """The futures of what the workers have been given."""

    recipe: Any = None
    shared: dict[str, Any] = field(default_factory=dict)
    lock: Any = field(default_factory=Lock)


@dataclass(frozen=True)
class Jobs:
    threads: int = 1
    keep: Keep = lambda key, make: make()
    cluster: Cluster | None = None
    recipe: Recipe | None = None
    address: Address = ()
    # The results that other jobs need, such as what the learners know.
    _shared: dict[str, str] = field(default_factory=dict)
    _sent: _Sent = field(default_factory=_Sent)

    def within(self, *step: Any) -> "Jobs":
        return replace(self, address=(*self.address, step))

    @property
    def here(self) -> "Jobs":
        """For work that needs what only this machine has. It is not kept."""
        return Jobs(self.threads)

    def shared(self, key: str, make: Callable[[], str]) -> str:
        """It is kept, and is sent with every later job."""
        if key not in self._shared:
            self._shared[key] = self.keep(key, make)
        return self._shared[key]

    def each(self, method: Callable[..., T], calls: Sequence[tuple[Any, ...]], key: str) -> list[T]:
        """Kept results. `key` stands for all that they depend on, but for the arguments.

        A result comes back as `core.codec` gives it: with plain tuples in place of lists.
        """

        def one(arguments: tuple[Any, ...]) -> Any:
            name = f"{method.__qualname__} {key} {arguments!a}"
            text = self.keep(name, lambda: codec.dumps(self.call(method, *arguments)))
            return codec.decode(json.loads(text))

        return self.together(one, calls)

    def together(self, work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        """For work that calls jobs."""
        return map_on_threads(work, items, MOST_WAITING if self.cluster else self.threads)

    def call(self, method: Callable[..., T], *arguments: Any, held: Any = None) -> T:
        """A job whose result is not kept. What is `held` becomes the last argument."""
        found: T = self.hold(method, *arguments, held=held)
        return self.cluster.result(found) if self.cluster else found

    def hold(self, method: Callable[..., Any], *arguments: Any, held: Any = None) -> Any:
        """The same, but the result stays where it was made, and can only be given to another job."""
        extra = [] if held is None else [held]
        if not self.cluster:
            return method(*arguments, *extra)
        assert self.recipe
        sent = self._sent
        with sent.lock:
            if sent.recipe is None:
                sent.recipe = self.cluster.share(self.recipe.pickled)
            for key in [it for it in list(self._shared) if it not in sent.shared]:
                sent.shared[key] = self.cluster.share(self._shared[key].encode())
            known = dict(sent.shared)
        order = pickle.dumps(
            (self.recipe.key, list(known), self.address, method.__name__, arguments)
        )
        name = method.__name__.strip("_")
        return self.cluster.submit(
            name, _do, order, sent.recipe, list(known.values()), *extra, rank=self.recipe.rank
        )


_built = OrderedDict[str, tuple[Any, dict[str, str]]]()
_building = Lock()


def _do(order: bytes, recipe: bytes, known: list[bytes], *held: Any) -> Any:
    """On a worker. Building a league compiles its game, so the latest few are used again."""
    key, keys, address, name, arguments = pickle.loads(order)
    with _building:
        if key not in _built:
            store: dict[str, str] = {}
            _built[key] = pickle.loads(recipe)(lambda it, make: store.get(it) or make()), store
        _built.move_to_end(key)
        owner, store = _built[key]
        if len(_built) > _LEAGUES_ON_A_WORKER:
            _built.popitem(last=False)
        store.update(
            (it, data.decode()) for it, data in zip(keys, known, strict=True) if it not in store
        )
    for attribute, *given in address:
        owner = getattr(owner, attribute)(*given) if given else getattr(owner, attribute)
    return getattr(owner, name)(*arguments, *held)


def packed(*arrays: Array) -> str:
    """As text, for a job's result."""
    file = io.BytesIO()
    np.savez_compressed(file, *arrays)
    return base64.b64encode(file.getvalue()).decode()


def unpacked(text: str) -> list[Array]:
    return list(np.load(io.BytesIO(base64.b64decode(text))).values())
