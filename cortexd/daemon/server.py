"""The Unix socket. A connection costs no thread, so one that stalls holds up nobody."""

import asyncio
import os
import socket
import time
from contextlib import suppress
from functools import partial

from cortexd.common import limits
from cortexd.daemon import rpc
from cortexd.daemon.dispatch import Dispatcher, Invoke, Peer

_READ_BYTES = 2**16


class SocketServer:
    def __init__(self, dispatcher: Dispatcher, invoke: Invoke) -> None:
        self._dispatcher, self._invoke = dispatcher, invoke
        self._idle: dict[asyncio.StreamWriter, None] = {}
        """The connections with no running request, the longest idle first."""
        self._busy: set[asyncio.StreamWriter] = set()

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
        self._dispatcher.closing = True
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
            while not self._dispatcher.closing:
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
            # A client that vanished shows when a progress note cannot be written.
            peer = Peer(self._invoke, partial(_notify, writer), lambda: not writer.is_closing())
            reply = await self._dispatcher.reply_to(line, peer)
            if reply and not writer.is_closing():
                writer.write(rpc.encode(reply))
        finally:
            self._busy.discard(writer)
            self._idle[writer] = None
        async with asyncio.timeout(limits.STALLED_CLIENT_SECONDS):
            await writer.drain()
        await asyncio.sleep(0)  # a flood of bad lines must let others in too


def _notify(writer: asyncio.StreamWriter, message: rpc.Message) -> None:
    if not writer.is_closing() and not writer.transport.get_write_buffer_size():
        writer.write(rpc.encode(message))
