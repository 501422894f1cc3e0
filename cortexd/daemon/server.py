"""The Unix socket. A connection costs no thread, so one that stalls holds up nobody."""

import asyncio
import os
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import structlog

from cortexd.common import limits
from cortexd.common.errors import CortexError
from cortexd.daemon import rpc
from cortexd.daemon.method_table import Method, Pace, find
from cortexd.layers.intake import Caller

log = structlog.get_logger()

_PROGRESS_SECONDS = 0.1
_READ_BYTES = 2**16
_THREADS_PER_PACE = 8


class Server:
    def __init__(self, invoke: Callable[[Method, Caller, Any], object]) -> None:
        self._invoke = invoke
        # A pool for each pace: searches never wait for a thread behind writes, nor writes behind mines.
        paces: tuple[Pace, ...] = ("read", "write", "long", "hook")
        self._pools = {pace: ThreadPoolExecutor(_THREADS_PER_PACE, pace) for pace in paces}
        self._idle: dict[asyncio.StreamWriter, None] = {}
        """Connections with no request in hand, the longest idle first."""
        self._busy: set[asyncio.StreamWriter] = set()
        self._closing = False

    async def listen(self, path: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(path)  # we hold the lock, so it is a dead daemon's
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(path)
        os.chmod(path, 0o600)
        self._server = await asyncio.start_unix_server(self._serve, sock=listener, backlog=1024)

    def has_clients(self) -> bool:
        return bool(self._idle or self._busy)

    async def close(self, seconds: float) -> None:
        """Stop listening, and give running requests time to finish."""
        self._closing = True
        self._server.close()
        deadline = time.monotonic() + seconds
        while self._busy and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        for writer in (*self._idle, *self._busy):
            writer.transport.abort()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._idle[writer] = None
        if len(self._idle) + len(self._busy) > limits.MAX_CONNECTIONS:
            longest_idle = next(iter(self._idle))
            del self._idle[longest_idle]
            longest_idle.transport.abort()
        writer.transport.set_write_buffer_limits(0)  # so that drain() waits for the last byte
        splitter = rpc.LineSplitter()
        try:
            while not self._closing:
                async with asyncio.timeout(limits.STALLED_CLIENT_SECONDS if splitter.is_mid_line else None):
                    data = await reader.read(_READ_BYTES)
                for line in splitter.feed(data or b"\n"):  # the last line may lack its end
                    await self._reply(line, writer)
                if not data:
                    break
        except OSError:  # includes time-outs
            pass
        finally:
            self._idle.pop(writer, None)
            writer.transport.abort()

    async def _reply(self, line: bytes | None, writer: asyncio.StreamWriter) -> None:
        self._idle.pop(writer, None)
        self._busy.add(writer)
        try:
            reply: rpc.Message | list[rpc.Message] | None
            try:
                parsed = rpc.parse_line(line)
            except CortexError as error:
                reply = rpc.failure(None, error)
            else:
                if isinstance(parsed, list):
                    reply = [answer for item in parsed if (answer := await self._answer(item, writer))]
                else:
                    reply = await self._answer(parsed, writer)
            if reply and not writer.is_closing():
                writer.write(rpc.encode(reply))
        finally:
            self._busy.discard(writer)
            self._idle[writer] = None
        async with asyncio.timeout(limits.STALLED_CLIENT_SECONDS):
            await writer.drain()
        await asyncio.sleep(0)  # a flood of bad lines must let others in too

    async def _answer(self, message: object, writer: asyncio.StreamWriter) -> rpc.Message | None:
        request = None
        try:
            request = rpc.to_request(message)
            method = find(request.method)
            result = await asyncio.get_running_loop().run_in_executor(
                self._pools[method.pace], self._invoke, method, self._caller(request, writer), request.params
            )
            reply = rpc.success(request, result)
        except CortexError as error:
            reply = rpc.failure(rpc.id_of(message), error)
        except Exception as error:
            log.exception("request_failed", method=request and request.method)
            advice = f"cortexd hit a bug ({type(error).__name__}). `cortex daemon logs` has the details."
            reply = rpc.failure(rpc.id_of(message), CortexError("internal", advice))
        return reply if request is None or request.wants_reply else None

    def _caller(self, request: rpc.Request, writer: asyncio.StreamWriter) -> Caller:
        loop = asyncio.get_running_loop()
        last_sent = time.monotonic()

        def send(message: rpc.Message) -> None:
            if not writer.is_closing() and not writer.transport.get_write_buffer_size():
                writer.write(rpc.encode(message))

        def progress(phase: str, done: int, total: int) -> None:
            nonlocal last_sent
            if time.monotonic() - last_sent >= _PROGRESS_SECONDS:
                last_sent = time.monotonic()
                loop.call_soon_threadsafe(send, rpc.progress(request, phase, done, total))

        def is_waiting() -> bool:
            if self._closing:
                raise CortexError("unavailable", "The daemon is stopping. Indexing goes on at its next start.")
            # A client that vanished shows when a progress note cannot be written.
            return not writer.is_closing()

        return Caller(progress, is_waiting) if request.wants_reply else Caller()
