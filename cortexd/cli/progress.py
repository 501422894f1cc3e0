"""Progress bars, on stderr and only on a terminal."""

import sys
from typing import TYPE_CHECKING

from cortexd import wire
from cortexd.cli.output import one_line

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class ProgressBar:
    """A progress bar that draws and imports nothing until the daemon reports progress."""

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._task: tuple[str, TaskID] | None = None

    def update(self, progress: wire.Progress) -> None:
        if not sys.stderr.isatty():
            return
        from rich.markup import escape

        bar = self._bar = self._bar or _start()
        phase, done, total = progress["phase"], progress["done"], progress["total"]
        if self._task is None or self._task[0] != phase:
            if self._task:
                bar.remove_task(self._task[1])  # each phase has its own speed, and so its own estimate
            title = escape(one_line(phase[:1].upper() + phase[1:60]))
            self._task = phase, bar.add_task(title, total=total or None, completed=done, count="")
        bar.update(self._task[1], completed=done, total=total or None, count=f"{done:,}/{total:,}" if total else "")

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = self._task = None


def _start() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), "{task.fields[count]}", TimeRemainingColumn(compact=True), "left")
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    bar.start()
    return bar
