"""How a long call reports its progress, and learns whether its caller still waits."""

from collections.abc import Callable
from dataclasses import dataclass

ProgressCallback = Callable[[str, int, int], None]


def no_progress(_phase: str, _done: int, _total: int) -> None:
    """A progress callback for work that nobody is waiting on."""


@dataclass(frozen=True)
class Caller:
    """The client that waits for a long call."""

    progress: ProgressCallback = no_progress
    is_waiting: Callable[[], bool] = lambda: False
