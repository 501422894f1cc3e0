"""A client's side of JSON-RPC, whatever carries the lines."""

import json
from collections.abc import Callable

from cortexd.common.errors import CortexError
from cortexd.common.limits import MAX_REQUEST_BYTES

TYPE_CHECKING = False  # hooks load this file, and must not pay for `typing`
if TYPE_CHECKING:
    from typing import Any

    from cortexd.wire import Progress

    OnProgress = Callable[[Progress], None] | None


def request(method: str, params: dict[str, object]) -> bytes:
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    # A lone surrogate becomes \udXXX, which is how JSON spells it.
    line = json.dumps(message, ensure_ascii=False).encode("utf-8", "backslashreplace")
    if len(line) > MAX_REQUEST_BYTES:
        limit = MAX_REQUEST_BYTES // 2**20
        raise CortexError("too_large", f"The request is over the limit of {limit} MB. Send less, or mine a file.")
    return line


def result(receive: "Callable[[], dict[str, Any]]", on_progress: "OnProgress") -> "Any":
    while "id" not in (reply := receive()):
        if on_progress and reply["method"] == "progress":
            on_progress(reply["params"])
    if error := reply.get("error"):
        raise CortexError(error["data"]["reason"], error["message"])
    return reply["result"]
