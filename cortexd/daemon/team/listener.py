"""The team's HTTP port. It speaks TLS, or else stays on loopback."""

import asyncio
import os
import socket
import ssl
from contextlib import AbstractContextManager, nullcontext

import uvicorn
from starlette.types import ASGIApp

from cortexd.common.addresses import host_and_port
from cortexd.common.errors import CortexError
from cortexd.common.limits import MAX_TEAM_CONNECTIONS
from cortexd.common.ports import listen_at
from cortexd.common.settings import TeamSettings

_IDLE_SECONDS = 75


class _HttpServer(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()  # they are the daemon's


class TeamListener:
    def __init__(self, settings: TeamSettings) -> None:
        self._settings = settings
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH) if settings.certificate else None
        self.read_certificate()
        try:
            host, port = host_and_port(settings.listen)
            family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
            self._socket = listen_at(address, family)
        except OSError as error:
            message = f"Cannot listen on {settings.listen}: {error.strerror}. Change team.listen."
            raise CortexError("config", message) from error

    def read_certificate(self) -> None:
        """Loads the certificate, also at a reload. A broken one leaves the old in use."""
        if not self._tls:
            return
        certificate, key = (os.path.expanduser(path) for path in (self._settings.certificate, self._settings.key))
        try:
            for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self._tls):
                context.load_cert_chain(certificate, key or None, password="")  # or it would ask on the terminal
        except (OSError, ValueError) as error:
            is_content = isinstance(error, ssl.SSLError | ValueError)
            cause = "they are not a PEM certificate and its key, without a passphrase" if is_content else error
            files = " and ".join(filter(None, [certificate, key]))
            raise CortexError("config", f"Cannot use {files}: {cause}. Check team.certificate and team.key.") from error

    def start(self, app: ASGIApp, grace_seconds: int) -> None:
        config = uvicorn.Config(
            app,
            interface="asgi3",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            limit_concurrency=MAX_TEAM_CONNECTIONS,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=grace_seconds,
        )
        config.load()
        config.ssl = self._tls
        self._server = _HttpServer(config)
        self._serving = asyncio.create_task(self._server.serve([self._socket]))

    async def close(self) -> None:
        self._server.should_exit = True
        await self._serving
