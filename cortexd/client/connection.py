"""One connection to a daemon's socket."""

import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cortexd.client import rpc
from cortexd.common.errors import CortexError


class Connection:
    def __init__(self, path: str) -> None:
        """Connects, or raises OSError if nothing listens there."""
        try:
            self._socket = _connected(path)
        except PermissionError as error:  # a daemon may well run, and must not be replaced
            raise sandbox_error(f"Connecting to the daemon's socket is not permitted ({error.strerror}).") from error
        self._lines = self._socket.makefile("rb")

    def close(self) -> None:
        self._lines.close()
        self._socket.close()

    def is_open(self) -> bool:
        """Whether the daemon is still connected. A request that is cut off later is never repeated: it may have run."""
        self._socket.settimeout(0)
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def call(self, method: str, params: dict[str, object], timeout: float | None, on_progress: "rpc.OnProgress") -> Any:
        line = rpc.request(method, params)
        self._socket.settimeout(timeout)
        with _clear_errors():
            self._socket.sendall(line + b"\n")
        return rpc.result(self._receive, on_progress)

    def _receive(self) -> dict[str, Any]:
        with _clear_errors():
            message: dict[str, Any] = json.loads(self._lines.readline())
        return message


def _connected(path: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(5)
        connection.connect(path)
    except OSError:
        connection.close()
        raise
    return connection


def sandbox_error(cause: str) -> CortexError:
    advice = "In an agent's sandbox, use cortexd's MCP tools, or run this command outside the sandbox."
    return CortexError("unavailable", f"{cause} {advice}")


@contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        advice = "If it is stuck, run `cortex daemon restart`."
        raise CortexError("unavailable", f"The daemon did not answer in time. {advice}") from error
    except (OSError, ValueError) as error:
        advice = "See `cortex daemon logs`, then try again."
        raise CortexError("unavailable", f"The daemon stopped before it answered. {advice}") from error
