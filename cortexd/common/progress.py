"""How a long call reports its progress, and learns whether its caller still waits."""

from collections.abc import Callable
from dataclasses import dataclass

Progress = Callable[[str, int, int], None]


def no_progress(_phase: str, _done: int, _total: int) -> None:
    """For work that nobody is waiting on."""


@dataclass(frozen=True)
class Caller:
    """Whoever waits for a long call."""

    progress: Progress = no_progress
    is_waiting: Callable[[], bool] = lambda: False
