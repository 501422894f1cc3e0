"""One connection to a team's daemon. It follows no redirect and takes no proxy, so the token goes nowhere else."""

import json
import select
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import urlsplit

from cortexd.client import rpc
from cortexd.common.addresses import is_loopback
from cortexd.common.errors import CortexError
from cortexd.common.team_link import WITH_PROGRESS, TeamLink

TYPE_CHECKING = False  # hooks load this file, and must not pay for `typing`
if TYPE_CHECKING:
    from typing import Any, BinaryIO


_CONNECT_SECONDS = 10
_IDLE_SECONDS = 30
"""Well below the server's idle time-out, so that it never hangs up just as a request leaves."""
_BLOCK_BYTES = 2**16


class TeamConnection:
    def __init__(self, link: TeamLink) -> None:
        self._link = link
        with self._clear_errors():
            address = urlsplit(link.url)
            self._root = address.path
            if address.scheme == "https":
                context = ssl.create_default_context(cadata=link.authority)
                self._http: HTTPConnection = HTTPSConnection(address.netloc, timeout=_CONNECT_SECONDS, context=context)
            elif is_loopback(address.hostname or ""):
                self._http = HTTPConnection(address.netloc, timeout=_CONNECT_SECONDS)
            else:
                raise CortexError("invalid", f"{link.url} would get your token in the clear. Use https://.")
            self._http.blocksize = _BLOCK_BYTES
            self._http.connect()
        self._used_at = time.time()

    def close(self) -> None:
        self._http.close()

    def is_open(self) -> bool:
        if not (self._http.sock and 0 <= time.time() - self._used_at < _IDLE_SECONDS):
            return False
        hung_up = select.poll()
        hung_up.register(self._http.sock, select.POLLIN)
        return not hung_up.poll(0)

    def call(
        self, method: str, params: dict[str, object], timeout: float | None, on_progress: "rpc.OnProgress" = None
    ) -> "Any":
        return self.result(self.send("POST", "/rpc", timeout, rpc.request(method, params)), on_progress)

    def send(
        self, verb: str, route: str, timeout: float | None, body: "bytes | BinaryIO | None" = None
    ) -> HTTPResponse:
        headers = {"Authorization": f"Bearer {self._link.token}", "Accept": f"{WITH_PROGRESS}, application/json"}
        with self._clear_errors():
            if self._http.sock is None:
                self._http.connect()
            self._http.sock.settimeout(timeout)
            with suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):  # an early refusal says why
                self._http.request(verb, self._root + route, body, headers)
            return self._http.getresponse()

    def result(self, response: HTTPResponse, on_progress: "rpc.OnProgress" = None) -> "Any":
        def receive() -> "dict[str, Any]":
            with self._clear_errors():
                line = response.readline()
                if not line.startswith(b'{"jsonrpc"'):
                    raise HTTPException(f"HTTP status {response.status}, and no answer of cortexd's")
                if "id" in (message := dict(json.loads(line))):
                    response.read()
                return message

        try:
            return rpc.result(receive, on_progress)
        finally:
            self._used_at = time.time()

    def blocks(self, response: HTTPResponse) -> Iterator[bytes]:
        with self._clear_errors():
            while block := response.read(_BLOCK_BYTES):
                yield block
            if response.length:
                raise HTTPException("its answer was cut short")

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        url = self._link.url
        try:
            yield
        except ssl.SSLCertVerificationError as error:
            cause = error.verify_message.rstrip(".")
            advice = "If it is the team's own, name it: cortex team join URL --ca FILE"
            if "mismatch" in cause or "expired" in cause:
                advice = "Use the name that it was made for, or have the team's administrator renew it."
            raise CortexError("unavailable", f"The certificate of {url} is not trusted ({cause}). {advice}") from error
        except (OSError, HTTPException, ValueError) as error:
            # A ValueError may quote the token.
            why = "a garbled message" if isinstance(error, ValueError) else getattr(error, "strerror", "") or error
            advice = "Check the address, http or https, and the network, or ask its administrator."
            raise CortexError("unavailable", f"Cannot reach the team's daemon at {url}: {why}. {advice}") from error
