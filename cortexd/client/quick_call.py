"""One call to the daemon with almost no imports, for the hook and `cortex search`. All else uses `Client`."""

import _socket  # `socket` spends milliseconds on its enums
import time

from cortexd.common import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def call(path: str, method: str, params: dict[str, object], until: float) -> "dict[str, Any]":
    """The JSON-RPC reply. Raises OSError or ValueError if there is none by `until`."""
    request = quick_json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(max(until - time.time(), 0.01))
        connection.connect(path)
        connection.sendall(request + b"\n")
        line = b""
        while not line.endswith(b"\n"):
            connection.settimeout(max(until - time.time(), 0.01))
            if not (piece := connection.recv(2**16)):
                raise ConnectionResetError
            line += piece
    finally:
        connection.close()
    reply: dict[str, Any] = quick_json.loads(line)
    return reply
