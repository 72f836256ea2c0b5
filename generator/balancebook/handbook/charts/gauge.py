"""A goal's figure beside its band, drawn close enough to see a miss."""

from typing import NamedTuple

from balancebook.core.value import is_open
from balancebook.study.goals.verdicts import Verdict

_ROOM = 0.3  # at each end, as a share of what must be shown


class Gauge(NamedTuple):
    """In percent of its width."""

    band_start: int
    band_end: int
    mark: int


def gauge(verdict: Verdict) -> Gauge | None:
    if verdict.value.number is None or not (verdict.min or verdict.max) or verdict.earlier:
        return None
    bounds = [float(it) for it in (verdict.min, verdict.max) if it]
    shown = [*bounds, *(float(it) for it in verdict.value.ends if not is_open(it))]
    room = (max(shown) - min(shown)) * _ROOM or 1.0
    start = min(shown) - room
    end = max(shown) + room

    def at(number: float) -> int:
        return round(100 * (number - start) / (end - start)) if end > start else 50

    low = at(bounds[0]) if verdict.min else 0
    high = at(bounds[-1]) if verdict.max else 100
    return Gauge(low, high, at(float(verdict.value)))
