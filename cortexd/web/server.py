"""Listens on loopback until it is told to stop."""

import errno
import os
import secrets
import signal
import socket
from collections.abc import Callable
from typing import NoReturn, TypedDict

import uvicorn

from cortexd.common.errors import CortexError
from cortexd.common.ports import listen_at
from cortexd.web.app import create_app

_HOST = "127.0.0.1"
_PARTING_SECONDS = 2


class Address(TypedDict):
    url: str
    port: int
    token: str
    pid: int


def serve(port: int, announce: Callable[[Address], None]) -> NoReturn:
    """Serves until a signal comes. `announce` is called once connections are accepted."""
    listener, token = _listen(port), secrets.token_hex(24)
    port = listener.getsockname()[1]
    config = uvicorn.Config(
        create_app(token),
        loop="asyncio",
        http="h11",
        ws="none",
        lifespan="off",
        log_level="critical",
        access_log=False,  # it would hold the token
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_PARTING_SECONDS,
    )
    # uvicorn takes these over while it runs, and raises them again when it has stopped.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _leave)
    announce({"url": f"http://{_HOST}:{port}/?token={token}", "port": port, "token": token, "pid": os.getpid()})
    uvicorn.Server(config).run([listener])
    _leave()


def _leave(*_: object) -> NoReturn:
    os._exit(0)  # a call that still waits for the daemon has nobody to answer


def _listen(port: int) -> socket.socket:
    try:
        return listen_at((_HOST, port))
    except OSError as error:
        cause = "it is in use, perhaps by another `cortex serve`" if error.errno == errno.EADDRINUSE else error.strerror
        advice = "Choose another with --port, or any free one with --port 0."
        raise CortexError("unavailable", f"Cannot listen on port {port}: {cause}. {advice}") from error
