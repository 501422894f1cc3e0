"""The part of `Client` that is written by hand: connecting, and preparing a call's parameters."""

import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from cortexd.agents import environment
from cortexd.client import rpc
from cortexd.client.connection import Connection, sandbox_error
from cortexd.common import team_link
from cortexd.common.errors import CortexError
from cortexd.common.instance import may_autostart, read_record
from cortexd.common.paths import PalacePaths, absolute
from cortexd.common.version import is_older

if TYPE_CHECKING:
    from cortexd.client.remote import RemoteConnection

AnyPath = str | os.PathLike[str]
_Result = TypeVar("_Result")


class BaseClient:
    def __init__(
        self,
        home: AnyPath | None = None,
        *,
        autostart: bool | None = None,
        timeout: float | None = 300,
        on_progress: "rpc.OnProgress" = None,
        team: bool = True,
    ) -> None:
        """Threads may share a client; their calls take turns.

        `home` is the palace's folder, as CORTEX_HOME would give it. The daemon is started when needed, unless
        `autostart` is False or CORTEX_AUTOSTART is 0. `timeout` is how long it may stay silent; long calls
        report to `on_progress`, and each report starts that time anew. After `cortex team join`, calls go to
        the team's daemon, unless `team` is False or CORTEX_TEAM is 0.
        """
        self._paths = PalacePaths(home)
        self._team = team
        self._autostart = may_autostart() if autostart is None else autostart
        self._timeout = timeout
        self._on_progress = on_progress
        self._connection: Connection | RemoteConnection | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        with suppress(AttributeError):  # the constructor may have failed
            self.close()

    def close(self) -> None:
        """Closes the connection. The daemon keeps running, and a later call connects again."""
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def call(self, method: str, /, **params: Any) -> Any:
        """Calls a socket method by name. Parameters that are None are left out."""
        given = {name: _for_the_wire(name, value) for name, value in params.items() if value is not None}
        with self._lock:
            if self._connection is None or not self._connection.is_open():
                self.close()
                self._connection = self._connect()
            try:
                return self._connection.call(method, given, self._timeout, self._on_progress)
            except BaseException:
                self.close()  # or a late answer would be taken for the next call's
                raise

    def _forward(self, method: Callable[..., _Result], arguments: dict[str, Any]) -> _Result:
        """Calls the socket method behind one of `Client`'s. Defaults are not sent, so an older daemon still answers."""
        given = {name: value for name, value in arguments.items() if name != "self"}
        if "cwd" in given:
            given["cwd"] = here(given["cwd"])
        if given.get("by_agent", False) is None:
            given["by_agent"] = environment.is_run_by_an_agent() or None
        defaults = method.__kwdefaults__ or {}
        changed = {name: value for name, value in given.items() if value is not defaults.get(name)}
        return cast(_Result, self.call(method.__name__.removesuffix("_"), **changed))

    def _connect(self) -> "Connection | RemoteConnection":
        if self._team and (link := team_link.read(self._paths)):
            from cortexd.client.remote import RemoteConnection

            return RemoteConnection(link)
        if connection := self._try_connecting(accept_older=not self._autostart):
            return connection
        if self._autostart and environment.is_in_a_sandbox():  # a daemon would inherit its limits
            raise sandbox_error("No current daemon is running, and none can be started from a sandbox.")
        if self._autostart:
            from cortexd.client.launcher import ensure_running

            ensure_running(self._paths)
            # Whatever runs now is used, so a service that stays old cannot be restarted in a loop.
            if connection := self._try_connecting(accept_older=True):
                return connection
        advice = "Start one with `cortex daemon start`."
        raise CortexError("unavailable", f"No daemon is running for {self._paths.data}. {advice}")

    def _try_connecting(self, *, accept_older: bool) -> Connection | None:
        record = read_record(self._paths)
        if record and (accept_older or not is_older(record["version"])):
            with suppress(OSError):
                return Connection(record["socket"])
        return None


def here(cwd: AnyPath | None) -> AnyPath | None:
    """`cwd`, or else the current folder. It decides the default wing."""
    with suppress(FileNotFoundError):  # the current folder was deleted
        return cwd or os.getcwd()
    return None


def _for_the_wire(name: str, value: Any) -> object:
    """A parameter as it is sent. Paths are made absolute, since the daemon does not know the caller's folder."""
    if name in ("paths", "files"):
        return [_for_the_wire("path", path) for path in ([value] if isinstance(value, str | os.PathLike) else value)]
    if name not in ("path", "source", "cwd", "to", "file"):
        return dict(value) if isinstance(value, Mapping) else value
    try:
        if os.fspath(value):
            return absolute(value)
    except (OSError, ValueError) as error:
        raise CortexError("invalid", f"Cannot resolve the path {value!r}: {error}. Give an absolute one.") from error
    # An unset shell variable must not come to mean the current folder.
    raise CortexError("invalid", f"The {name} is empty. Write . for the current folder.")
