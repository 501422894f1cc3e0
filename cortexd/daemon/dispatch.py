"""Runs each request, from the socket or from HTTP, on a thread, and returns its reply."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, get_args

import structlog

from cortexd.common.errors import CortexError, bug_in_the_daemon, nearest
from cortexd.common.progress import Caller
from cortexd.daemon import rpc
from cortexd.daemon.method_table import Method, Pace
from cortexd.daemon.methods import METHODS

log = structlog.get_logger()

Invoke = Callable[[Method, Caller, Any], object]

_PROGRESS_SECONDS = 0.1
_THREADS_PER_PACE = 8


class Peer(NamedTuple):
    """The client at the other end."""

    invoke: Invoke
    notify: Callable[[rpc.Message], None]
    """Sends a progress message, or drops it if the client is slow."""
    is_there: Callable[[], bool]


class Dispatcher:
    def __init__(self) -> None:
        # A pool for each pace: searches never wait for a thread behind writes, nor writes behind mines.
        self.pools = {pace: ThreadPoolExecutor(_THREADS_PER_PACE, pace) for pace in get_args(Pace)}
        self.closing = False

    async def reply_to(self, line: bytes | None, peer: Peer) -> rpc.Message | list[rpc.Message] | None:
        try:
            parsed = rpc.parse_line(line)
        except CortexError as error:
            return rpc.failure(None, error)
        if isinstance(parsed, list):
            return [answer for item in parsed if (answer := await self._answer(item, peer))]
        return await self._answer(parsed, peer)

    async def _answer(self, message: object, peer: Peer) -> rpc.Message | None:
        request = None
        try:
            request = rpc.to_request(message)
            method = _find(request.method)
            result = await asyncio.get_running_loop().run_in_executor(
                self.pools[method.pace], peer.invoke, method, self.caller(request, peer), request.params
            )
            reply = rpc.success(request, result)
        except Exception as error:
            reply = rpc.failure(rpc.id_of(message), explained(error, request.method if request else None))
        return reply if request is None or request.wants_reply else None

    def caller(self, request: rpc.RpcRequest, peer: Peer) -> Caller:
        loop = asyncio.get_running_loop()
        last_sent = time.monotonic()

        def progress(phase: str, done: int, total: int) -> None:
            nonlocal last_sent
            if time.monotonic() - last_sent >= _PROGRESS_SECONDS:
                last_sent = time.monotonic()
                loop.call_soon_threadsafe(peer.notify, rpc.progress(request, phase, done, total))

        def is_waiting() -> bool:
            if self.closing:
                raise CortexError("unavailable", "The daemon is stopping. Indexing goes on at its next start.")
            return peer.is_there()

        return Caller(progress, is_waiting) if request.wants_reply else Caller()


def explained(error: Exception, method: str | None) -> CortexError:
    if isinstance(error, CortexError):
        return error
    log.error("request_failed", method=method, exc_info=error)
    return bug_in_the_daemon(error)


def _find(name: str) -> Method:
    if name not in METHODS:
        message = f"There is no method {name[:100]!r}. The nearest is {nearest(name, METHODS)!r}."
        raise rpc.ProtocolError(rpc.METHOD_NOT_FOUND, message, "not_found")
    return METHODS[name]
