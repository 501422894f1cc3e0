"""JSON-RPC 2.0, one message a line. Bytes go in and requests come out; the caller owns the socket."""

import json
import math
from dataclasses import dataclass
from typing import Any

from cortexd.common.errors import CortexError
from cortexd.common.limits import MAX_BATCH_REQUESTS, MAX_REQUEST_BYTES
from cortexd.common.masking import scrub
from cortexd.wire import Reason

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
_CODES: dict[Reason, int] = {"invalid": -32602, "too_large": -32602, "internal": -32603}
_OTHER_FAILURE = -32000

Message = dict[str, Any]


class ProtocolError(CortexError):
    def __init__(self, code: int, message: str, reason: Reason = "invalid") -> None:
        super().__init__(reason, message)
        self.code = code


@dataclass(frozen=True)
class RpcRequest:
    id: str | float | None
    method: str
    params: dict[str, Any] | list[Any]
    wants_reply: bool


class LineSplitter:
    """Splits incoming bytes into lines, and never holds more than one request's worth."""

    def __init__(self) -> None:
        self._partial = bytearray()
        self._skipping = False

    @property
    def is_mid_line(self) -> bool:
        return bool(self._partial) or self._skipping

    def feed(self, data: bytes) -> list[bytes | None]:
        """The lines that are now complete. None stands for one that is too long, as soon as that is known."""
        lines: list[bytes | None] = []
        pieces = data.split(b"\n")
        for number, piece in enumerate(pieces, 1):
            if not self._skipping:
                self._partial += piece
                if len(self._partial) > MAX_REQUEST_BYTES:
                    lines.append(None)
                    self._partial, self._skipping = bytearray(), True
            if number < len(pieces):
                if self._partial.strip():
                    lines.append(bytes(self._partial))
                self._partial, self._skipping = bytearray(), False
        return lines


def parse_line(line: bytes | None) -> Any:
    if line is None:
        message = f"The request is over the limit of {MAX_REQUEST_BYTES // 2**20} MB. Send less, or mine a file."
        raise ProtocolError(INVALID_REQUEST, message, "too_large")
    try:
        parsed = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ProtocolError(PARSE_ERROR, "Send one JSON object a line, in UTF-8.") from error
    if isinstance(parsed, list) and not 0 < len(parsed) <= MAX_BATCH_REQUESTS:
        raise ProtocolError(INVALID_REQUEST, f"A batch holds 1 to {MAX_BATCH_REQUESTS} requests.")
    return parsed


def id_of(message: object) -> str | float | None:
    found = message.get("id") if isinstance(message, dict) else None
    return found if type(found) in (str, int) or (type(found) is float and math.isfinite(found)) else None


def to_request(message: Any) -> RpcRequest:
    if not (
        isinstance(message, dict)
        and message.get("jsonrpc") == "2.0"
        and isinstance(message.get("method"), str)
        and isinstance(message.get("params"), dict | list | None)
        and message.get("id") is id_of(message)
    ):
        example = '{"jsonrpc": "2.0", "id": 1, "method": "search", "params": {"query": "…"}}'
        raise ProtocolError(INVALID_REQUEST, f"This is no JSON-RPC 2.0 request. One looks like {example}")
    return RpcRequest(message.get("id"), message["method"], message.get("params") or {}, "id" in message)


def success(request: RpcRequest, result: object) -> Message:
    return {"jsonrpc": "2.0", "id": request.id, "result": result}


def failure(request_id: object, error: CortexError) -> Message:
    code = error.code if isinstance(error, ProtocolError) else _CODES.get(error.reason, _OTHER_FAILURE)
    body = {"code": code, "message": scrub(error.message), "data": {"reason": error.reason}}
    return {"jsonrpc": "2.0", "id": request_id, "error": body}


def progress(request: RpcRequest, phase: str, done: int, total: int) -> Message:
    params = {"request": request.id, "phase": phase, "done": done, "total": total}
    return {"jsonrpc": "2.0", "method": "progress", "params": params}


def encode(message: Message | list[Message]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"
