"""One connection to a daemon's socket."""

import json
import socket
from collections.abc import Callable
from typing import Any

from cortexd.common.errors import CortexError
from cortexd.common.limits import MAX_REQUEST_BYTES
from cortexd.common.wire import Progress


class Connection:
    def __init__(self, path: str) -> None:
        """Raises OSError if nothing listens there."""
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.settimeout(5)
            self._socket.connect(path)
        except OSError:
            self._socket.close()
            raise
        self._lines = self._socket.makefile("rb")

    def close(self) -> None:
        self._lines.close()
        self._socket.close()

    def is_open(self) -> bool:
        """Asked before a request is sent. One that is cut off later is never repeated: it may have run."""
        self._socket.settimeout(0)
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def call(
        self,
        method: str,
        params: dict[str, object],
        timeout: float | None,
        on_progress: Callable[[Progress], None] | None,
    ) -> Any:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        # A lone surrogate becomes \udXXX, which is how JSON spells it.
        line = json.dumps(request, ensure_ascii=False).encode("utf-8", "backslashreplace")
        if len(line) > MAX_REQUEST_BYTES:
            limit = MAX_REQUEST_BYTES // 2**20
            raise CortexError("too_large", f"The request is over the limit of {limit} MB. Send less, or mine a file.")
        self._socket.settimeout(timeout)
        reply = self._exchange(line + b"\n")
        while "id" not in reply:
            if on_progress and reply["method"] == "progress":
                on_progress(reply["params"])
            reply = self._exchange(b"")
        if error := reply.get("error"):
            raise CortexError(error["data"]["reason"], error["message"])
        return reply["result"]

    def _exchange(self, outgoing: bytes) -> dict[str, Any]:
        try:
            if outgoing:
                self._socket.sendall(outgoing)
            message: dict[str, Any] = json.loads(self._lines.readline())
        except TimeoutError as error:
            raise CortexError(
                "unavailable", "The daemon did not answer in time. If it is stuck, run `cortex daemon restart`."
            ) from error
        except (OSError, ValueError) as error:
            raise CortexError(
                "unavailable", "The daemon stopped before it answered. See `cortex daemon logs`, then try again."
            ) from error
        return message
