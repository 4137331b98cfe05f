"""The stopwatch."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

Call = Callable[[], Sequence[Any]]  # Does the work once, and returns its results.

ROUND_SECONDS = 0.1
# A median needs three calls, unless they are so slow that noise hardly matters.
FEWEST_CALLS = 3
SLOW_ROUND_SECONDS = 0.6


def median_seconds(call: Call) -> float:
    """Times one round of calls. Each includes freeing its results."""
    times: list[float] = []
    elapsed = 0.0
    while elapsed < (SLOW_ROUND_SECONDS if len(times) < FEWEST_CALLS else ROUND_SECONDS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        elapsed += times[-1]
    return statistics.median(times)


def fastest(*calls: Call) -> Call:
    """The best of several ways in which a peer can do the same work."""
    for call in calls:
        call()
    return min(calls, key=median_seconds)
