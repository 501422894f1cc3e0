"""What a job is given, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.progress import ProgressCallback, no_progress
from cortexd.palace import Palace

EXAMPLES = 10
EXAMPLE_CHARS = 70

_Item = TypeVar("_Item")


@dataclass
class RunContext:
    """What the jobs of one run share."""

    palace: Palace
    check_health: Callable[[], wire.Health]
    dry_run: bool = False
    progress: ProgressCallback = no_progress

    @cached_property
    def health(self) -> wire.Health:
        return self.check_health()

    def step(self, phase: str, done: int = 0, total: int = 0) -> None:
        self.pause()
        self.progress(phase, done, total)

    def pause(self) -> None:
        """Yields to searches, and raises once the palace is closing. Call it for each item, outside writes."""
        self.palace.searcher.priority.yield_to_searches()
        if self.palace.miner.stopping:
            cause = "The daemon is stopping, or replacing its store."
            raise CortexError("unavailable", f"{cause} The run was cut short, and nothing is lost.")

    def paced(self, items: Iterable[_Item]) -> Iterator[_Item]:
        for item in items:
            self.pause()
            yield item

    def verb(self, done: str, planned: str) -> str:
        return f"Would {planned}" if self.dry_run else done


@dataclass(frozen=True)
class JobOutcome:
    summary: str
    """What the job did. It goes into the record and the log, so it holds no memory text."""
    changed: int = 0
    operations: Sequence[str] = ()
    examples: Sequence[str] = ()
    ok: bool = True
