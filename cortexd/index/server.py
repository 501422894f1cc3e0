"""The daemon's heartbeat and drop calls to a Chroma server. Chroma's own client has no time-outs."""

import threading
import time
from contextlib import closing
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

_PATIENCE_SECONDS = 3
_COLLECTIONS = "tenants/default_tenant/databases/default_database/collections"


class ChromaServer:
    def __init__(self, url: str) -> None:
        self.url = url
        self._asking = threading.Lock()
        self._asked_at = float("-inf")
        self._problem: str | None = None

    def problem(self, *, max_age: float = 0) -> str | None:
        """Why the server cannot be used, if so, as found at most `max_age` seconds ago."""
        oldest = time.monotonic() - max_age
        with self._asking:
            if self._asked_at < oldest:
                cause = self._ask("GET", "heartbeat", expected=(200,))
                advice = "Writes are queued until it is back. Start it, or change index.url."
                self._problem = cause and f"The Chroma server at {self.url} is down ({cause}). {advice}"
                self._asked_at = time.monotonic()
            return self._problem

    def drop(self, collection: str) -> bool:
        """Drops a collection, and returns whether it is gone."""
        if self.problem(max_age=_PATIENCE_SECONDS):
            return False
        return not self._ask("DELETE", f"{_COLLECTIONS}/{collection}", expected=(200, 404))

    def _ask(self, verb: str, route: str, expected: tuple[int, ...]) -> str | None:
        """Sends one request, and returns what went wrong, if anything."""
        address = urlsplit(self.url)
        connect = HTTPSConnection if address.scheme == "https" else HTTPConnection
        try:
            with closing(connect(address.netloc, timeout=_PATIENCE_SECONDS)) as connection:
                connection.request(verb, f"{address.path}/api/v2/{route}")
                status = connection.getresponse().status
        except (OSError, HTTPException, UnicodeError) as error:
            return getattr(error, "strerror", None) or str(error)[:100].strip() or type(error).__name__
        return None if status in expected else f"HTTP status {status}, which no Chroma 1.x gives"


@cache
def server_at(url: str) -> ChromaServer:
    """The one `ChromaServer` for a URL, so that all palaces of a daemon share its heartbeats."""
    return ChromaServer(url)
