"""The part of the Model Context Protocol that a server of tools needs, on stdin and stdout.

Importing the official SDK takes over a second, and Codex starts without a server that takes so long.
"""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator

from cortexd.agents.fields import Record, record_in
from cortexd.common.limits import MAX_EVENT_BYTES
from cortexd.common.version import __version__

INVALID_PARAMS = -32602
_NOT_JSON, _INVALID_REQUEST, _UNKNOWN_METHOD, _INTERNAL, _UNKNOWN_VERSION = -32700, -32600, -32601, -32603, -32022
_WITH_A_HANDSHAKE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_STATELESS = ("2026-07-28",)
_META = "io.modelcontextprotocol/"
_SERVER = {"name": "cortex", "version": __version__}
_NOT_CACHED = {"cacheScope": "private", "ttlMs": 0}


class McpRequestError(Exception):
    def __init__(self, code: int, message: str, data: object = None) -> None:
        self.error = {"code": code, "message": message, **({"data": data} if data else {})}


class ToolServer:
    def __init__(self, tools: list[Record], instructions: str, call: Callable[[str, Record], Record]) -> None:
        self.tools, self.instructions, self.call = tools, instructions, call
        self._lock = threading.Lock()
        self._under_way: set[str] = set()
        """The ids of the requests that are still to be answered, as JSON."""

    def serve(self) -> None:
        """Answers until stdin ends. Each tool call has a thread, so that a slow one holds up no other."""
        for message in self._messages():
            params = record_in(message.get("params"))
            if message.get("method") == "notifications/cancelled":
                self._under_way.discard(json.dumps(params.get("requestId")))
            elif "method" in message and "id" in message:
                self._under_way.add(json.dumps(message["id"]))
                if message["method"] == "tools/call":
                    threading.Thread(target=self._answer, args=[message, params], daemon=True).start()
                else:
                    self._answer(message, params)

    def _messages(self) -> Iterator[Record]:
        while line := sys.stdin.buffer.readline(MAX_EVENT_BYTES):
            try:
                message = json.loads(line.decode("utf-8-sig", "replace")) if line.strip() else {}
            except (ValueError, RecursionError):
                self._send(None, error=McpRequestError(_NOT_JSON, "A message is one line of JSON.").error)
                continue
            if isinstance(message, dict):
                yield message
            else:
                self._send(None, error=McpRequestError(_INVALID_REQUEST, "A message is one JSON object.").error)

    def _answer(self, message: Record, params: Record) -> None:
        try:
            answer = {"result": self._result(message["method"], params)}
        except McpRequestError as refusal:
            answer = {"error": refusal.error}
        except Exception as error:  # every request gets an answer
            answer = {"error": McpRequestError(_INTERNAL, f"The server failed ({type(error).__name__}).").error}
        if (request := json.dumps(message["id"])) in self._under_way:
            self._under_way.discard(request)
            self._send(message["id"], **answer)

    def _result(self, method: object, params: Record) -> Record:
        about: Record = {"capabilities": {"tools": {"listChanged": False}}}
        about |= {"instructions": self.instructions} if self.instructions else {}
        if method == "initialize":
            version = params.get("protocolVersion")
            agreed = version if version in _WITH_A_HANDSHAKE else _WITH_A_HANDSHAKE[-1]
            return about | {"protocolVersion": agreed, "serverInfo": _SERVER}
        version = record_in(params.get("_meta")).get(f"{_META}protocolVersion")
        if version not in (None, *_STATELESS):
            versions = {"supported": _STATELESS, "requested": version}
            raise McpRequestError(_UNKNOWN_VERSION, "Unsupported protocol version", versions)
        common: Record = {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER}} if version else {}
        if method == "server/discover":
            return about | common | _NOT_CACHED | {"supportedVersions": _STATELESS}
        if method == "tools/list":
            return common | (_NOT_CACHED if version else {}) | {"tools": self.tools}
        if method == "tools/call":
            name, arguments = params.get("name"), params.get("arguments") or {}
            if not (isinstance(name, str) and isinstance(arguments, dict)):
                raise McpRequestError(INVALID_PARAMS, "A call needs the tool's name, and its arguments as an object.")
            return common | self.call(name, arguments)
        if method == "ping":
            return common
        raise McpRequestError(_UNKNOWN_METHOD, "Method not found", method)

    def _send(self, request: object, **answer: object) -> None:
        line = json.dumps({"jsonrpc": "2.0", "id": request, **answer}, ensure_ascii=False, separators=(",", ":"))
        try:
            with self._lock:
                sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")
                sys.stdout.buffer.flush()
        except BrokenPipeError:
            os._exit(0)  # the agent has left
