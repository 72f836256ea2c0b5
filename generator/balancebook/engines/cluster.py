"""What an engine may ask of other machines."""

from collections.abc import Callable
from typing import Any, Protocol

MOST_WAITING = 64  # threads of one caller that wait on a cluster at once


class Cluster(Protocol):
    """A *future* stands for a result that stays on the cluster. It may be an argument of `submit`."""

    def submit(
        self, name: str, function: Callable[..., Any], *arguments: Any, rank: int = 0
    ) -> Any:
        """Gives a future. The name is for the dashboard, and lower ranks go first."""

    def share(self, data: bytes) -> Any:
        """A future of this data, for several jobs to use."""

    def result(self, future: Any) -> Any: ...
