"""Run tasks and jobs on a Dask cluster that the user has started.

Dask places the work, moves results between workers, and makes again whatever a dead worker held.
"""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from balancebook import __version__
from balancebook.core.errors import DesignError, refuse
from balancebook.study.run.cache import source_digest

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 30
_SAME_EVERYWHERE = "install the same Balancebook on every machine, and start that worker again"


class ClusterFailure(Exception):
    """It is no DesignError, so that it cannot pass for a fault in the design that was being worked on."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint)


def _version() -> str:
    """Two checkouts may have one number and different code."""
    return f"{__version__} (code {source_digest()[:8]})"


def _sent_whole() -> tuple[Callable[[], str], Callable[..., Any]]:
    """Inner functions are pickled by value, so these run on a worker with any Balancebook or none."""

    def version_here() -> str:
        try:
            import balancebook
        except ImportError:
            return "none"
        try:
            from balancebook.study.run.cluster import _version
        except ImportError:
            return balancebook.__version__
        return _version()

    def checked(expected: str, function: bytes, *arguments: Any) -> Any:
        from distributed import get_worker

        # A worker may have joined after the others were checked.
        if (found := version_here()) != expected:
            raise ImportError(found, name=str(get_worker().name))
        return pickle.loads(function)(*arguments)

    return version_here, checked


def _wrong_version(worker: str, found: str) -> ClusterFailure:
    has = "no Balancebook" if found == "none" else f"Balancebook {found}"
    message = f"the worker `{worker}` has {has}, and this machine has {_version()}"
    return ClusterFailure(message, _SAME_EVERYWHERE)


class DaskCluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self._version_here, self._checked = _sent_whole()

    def check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, _SECONDS_FOR_A_WORKER)
        except TimeoutError:
            hint = f"start one with `dask worker {self._address}`"
            raise ClusterFailure(f"the cluster at {self._address} has no workers", hint) from None
        version_here = self._version_here
        found = self._client.run(lambda dask_worker: (str(dask_worker.name), version_here()))
        for name, version in found.values():
            if version != _version():
                raise _wrong_version(name, version)

    def submit(
        self, name: str, function: Callable[..., Any], *arguments: Any, rank: int = 0
    ) -> Any:
        with self._failures():
            key = f"{name}-{uuid4().hex}"
            return self._client.submit(
                self._checked,
                _version(),
                pickle.dumps(function),
                *arguments,
                key=key,
                priority=-rank,
            )

    def share(self, data: bytes) -> Any:
        """As a task, since data that is scattered is lost with the worker that holds it."""
        with self._failures():
            return self._client.submit(bytes, data, key=f"shared-{uuid4().hex}")

    def result(self, future: Any) -> Any:
        with self._failures():
            return future.result()

    @contextmanager
    def _failures(self) -> Iterator[None]:
        from distributed import KilledWorker

        try:
            yield
        except ImportError as error:
            raise _wrong_version(str(error.name), str(error.msg)) from None
        except KilledWorker:
            message = "one piece of work has killed several workers"
            raise ClusterFailure(message, "give each more memory, with `--memory-limit`") from None
        except Exception as error:
            if not isinstance(error, CancelledError) and self._client.status == "running":
                raise
            hint = "run this again: all that was finished is kept"
            raise ClusterFailure(f"the scheduler at {self._address} was lost", hint) from None


@contextmanager
def connected(address: str) -> Iterator[DaskCluster]:
    """Raises DesignError if the cluster cannot be used, then or later."""
    try:
        from distributed import Client
    except ImportError:
        hint = 'in Balancebook\'s folder, run `pip install ".[cluster]"`'
        raise refuse("`--cluster` needs Dask, which is not installed", hint) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError) as error:
        raise _unreachable(address) from error
    with client:
        try:
            cluster = DaskCluster(client, address)
            cluster.check_workers()
            yield cluster
        except ClusterFailure as failure:
            raise refuse(*failure.args) from None


def _unreachable(address: str) -> DesignError:
    return refuse(
        f"no Dask scheduler answers at `{address}`",
        "check the address, which is like `tcp://10.0.0.5:8786`, or leave out `--cluster` and "
        "unset BALANCEBOOK_CLUSTER to work on this machine",
    )
