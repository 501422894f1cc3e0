"""The daemon's side of the parser's process."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Generator
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from cortexd.common.settings import Mining
from cortexd.text.outline import SkipFileError, too_large, unreadable

_STEPS_A_FILE = 10


class Parser:
    """Runs parsers in a child process, which starts at the first file and again after each failure."""

    def __init__(self, settings: Mining, check_wanted: Callable[[], None]) -> None:
        """`check_wanted` is called while waiting for the child, and raises to give up."""
        self._settings = settings
        self._check_wanted = check_wanted
        self._child: tuple[subprocess.Popen[bytes], Connection] | None = None

    def close(self) -> None:
        if self._child:
            (process, channel), self._child = self._child, None
            process.kill()
            process.wait()
            channel.close()

    def run(self, name: str, path: str, *arguments: object) -> Generator[Any]:
        """Yields what the parser yields. Only the time spent waiting for it counts against the file's limit."""
        step = self._settings.parser_seconds
        channel, left, outcome = self._begin(name, path, arguments), _STEPS_A_FILE * step, "items"
        try:
            while outcome == "items":
                began = time.monotonic()
                outcome, value = self._receive(channel, began + min(step, left))
                left -= time.monotonic() - began
                if outcome in ("items", "done"):
                    yield from value
        except (EOFError, ConnectionError) as error:
            memory = self._settings.parser_memory_mb
            raise unreadable(f"its parser crashed, or needed over {memory} MB (mining.parser_memory_mb)") from error
        finally:
            if outcome not in ("done", "skipped"):
                self.close()
        if outcome == "skipped":
            raise SkipFileError(value)
        if outcome == "exhausted":
            raise too_large(f"parsing it needs over {self._settings.parser_memory_mb} MB (mining.parser_memory_mb)")
        if outcome == "failed":
            raise value

    def _begin(self, name: str, path: str, arguments: object) -> Connection:
        """Hands a file to the child. A parser that does not load is no fault of the file, so it raises OSError."""
        try:
            channel = self._channel()
            channel.send((name, path, arguments))
            self._receive(channel, time.monotonic() + self._settings.parser_seconds)
        except BaseException as error:
            self.close()
            if isinstance(error, EOFError | OSError | SkipFileError):
                raise OSError(
                    "its parser did not start; reinstall cortexd, or raise the mining.parser_* limits"
                ) from error
            raise
        return channel

    def _receive(self, channel: Connection, deadline: float) -> tuple[str, Any]:
        while (left := deadline - time.monotonic()) > 0:
            self._check_wanted()
            if channel.poll(min(left, 0.1)):
                outcome, value = channel.recv()
                return outcome, value
        raise unreadable(f"its parser took too long; mining.parser_seconds is {self._settings.parser_seconds:g}")

    def _channel(self) -> Connection:
        if self._child is None or self._child[0].poll() is not None:
            self.close()
            ours, theirs = Pipe()
            settings = (theirs.fileno(), self._settings.parser_memory_mb, self._settings.parser_seconds)
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "cortexd.mining.parser_child", *map(str, settings)],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,  # a parser's complaints quote the file
                    pass_fds=[theirs.fileno()],
                    env={name: value for name, value in os.environ.items() if not name.startswith("NOTIFY_")},
                )
            self._child = process, ours
        return self._child[1]
