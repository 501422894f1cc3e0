"""The typed Python form of the socket's methods."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self, TypedDict, Unpack, cast

from cortexd.client.connection import Connection
from cortexd.common import wire
from cortexd.common.errors import CortexError
from cortexd.common.instance import read_record
from cortexd.common.paths import Places, absolute
from cortexd.common.version import is_older

_Path = str | os.PathLike[str]


class _Filters(TypedDict, total=False):
    wing: str | None
    room: str | None
    source: _Path | None
    layer: wire.Layer | None
    kind: wire.Kind | None
    tags: Sequence[str] | None
    since: str | None
    until: str | None
    stale: bool


class Client:
    """A connection to the daemon of one palace. Threads may share it; their calls take turns.

    Every method returns the object that `cortex --json` prints, or raises `CortexError`.

    `home` is the palace's folder, as CORTEX_HOME would give it. The daemon is started when needed, unless
    `autostart` is False or CORTEX_AUTOSTART is 0. `timeout` is how long it may stay silent; long calls
    report to `on_progress`, and each report starts that time anew.
    """

    def __init__(
        self,
        home: _Path | None = None,
        *,
        autostart: bool | None = None,
        timeout: float | None = 300,
        on_progress: Callable[[wire.Progress], None] | None = None,
    ) -> None:
        self._places = Places(home)
        self._autostart = os.environ.get("CORTEX_AUTOSTART") != "0" if autostart is None else autostart
        self._timeout = timeout
        self._on_progress = on_progress
        self._connection: Connection | None = None
        self._turn = threading.Lock()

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
        with self._turn:
            if self._connection is None or not self._connection.is_open():
                self.close()
                self._connection = self._connect()
            try:
                return self._connection.call(method, given, self._timeout, self._on_progress)
            except BaseException:
                self.close()  # or a late answer would be taken for the next call's
                raise

    def _connect(self) -> Connection:
        if connection := self._try_connecting(accept_older=not self._autostart):
            return connection
        if self._autostart:
            from cortexd.client.launcher import ensure_running

            ensure_running(self._places)
            # Whatever runs now is used, so a service that stays old cannot be restarted in a loop.
            if connection := self._try_connecting(accept_older=True):
                return connection
        raise CortexError(
            "unavailable", f"No daemon is running for {self._places.data}. Start one with `cortex daemon start`."
        )

    def _try_connecting(self, *, accept_older: bool) -> Connection | None:
        record = read_record(self._places)
        if record and (accept_older or not is_older(record["version"])):
            with suppress(OSError):
                return Connection(record["socket"])
        return None

    def ping(self) -> wire.Identity:
        """Says which daemon this is."""
        return cast(wire.Identity, self.call("ping"))

    def status(self) -> wire.Status:
        """The dashboard's figures. `pending` is 0 once everything is fully indexed."""
        return cast(wire.Status, self.call("status"))

    def health(self, *, repair: bool = False) -> wire.Health:
        """Checks the palace, and with `repair` mends what it can. A failed check is reported, not raised."""
        return cast(wire.Health, self.call("health", repair=repair))

    def reload(self) -> wire.Reloaded:
        """Has the daemon read its config again."""
        return cast(wire.Reloaded, self.call("reload"))

    def init(self, paths: Sequence[_Path] | None = None) -> wire.InitResult:
        """Fetches the model if it is missing, watches each path, and returns when all is indexed."""
        return cast(wire.InitResult, self.call("init", paths=paths))

    def watch(
        self,
        path: _Path,
        *,
        wing: str | None = None,
        layer: wire.Layer | None = None,
        wait: bool = True,
        include_forgotten: bool = False,
    ) -> wire.MineResult:
        """Adds a source, mines it and keeps it current."""
        result = self.call("watch", path=path, wing=wing, layer=layer, wait=wait, include_forgotten=include_forgotten)
        return cast(wire.MineResult, result)

    def mine(
        self,
        path: _Path,
        *,
        wing: str | None = None,
        layer: wire.Layer | None = None,
        dry_run: bool = False,
        include_forgotten: bool = False,
    ) -> wire.MineResult:
        """Mines a folder or file once."""
        result = self.call(
            "mine", path=path, wing=wing, layer=layer, dry_run=dry_run, include_forgotten=include_forgotten
        )
        return cast(wire.MineResult, result)

    def remine(self, *, wing: str | None = None, full: bool = False) -> wire.MineResult:
        """Brings the sources up to date."""
        return cast(wire.MineResult, self.call("remine", wing=wing, full=full))

    def sources(self) -> wire.Sources:
        """Lists the sources."""
        return cast(wire.Sources, self.call("sources"))

    def unwatch(self, path: _Path, *, forget: bool = False, dry_run: bool = False) -> wire.Changed:
        """Removes a source. Its drawers stay unless `forget` is set."""
        return cast(wire.Changed, self.call("unwatch", path=path, forget=forget, dry_run=dry_run))

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        budget: int | None = None,
        min_score: float = 0,
        explain: bool = False,
        **filters: Unpack[_Filters],
    ) -> wire.SearchResult:
        """Finds drawers by meaning and by their words, best first."""
        result = self.call(
            "search", query=query, limit=limit, budget=budget, min_score=min_score, explain=explain, **filters
        )
        return cast(wire.SearchResult, result)

    def list(self, *, limit: int = 20, offset: int = 0, **filters: Unpack[_Filters]) -> wire.Listing:
        """Lists drawers, newest first."""
        return cast(wire.Listing, self.call("list", limit=limit, offset=offset, **filters))

    def get(self, id: str, *, around: int = 1) -> wire.DrawerDetail:
        """One drawer, with `around` passages from before and after it."""
        return cast(wire.DrawerDetail, self.call("get", id=id, around=around))

    def add(
        self,
        text: str,
        *,
        wing: str | None = None,
        room: str | None = None,
        tags: Sequence[str] | None = None,
        importance: float | None = None,
        cwd: _Path | None = None,
    ) -> wire.Added:
        """Stores a memory. Without `wing` it goes to the project of `cwd`, or of the current folder."""
        with suppress(FileNotFoundError):  # the current folder was deleted
            cwd = cwd or os.getcwd()
        result = self.call("add", text=text, wing=wing, room=room, tags=tags, importance=importance, cwd=cwd)
        return cast(wire.Added, result)

    def pin(self, id: str) -> wire.Changed:
        """Keeps a drawer fresh and important."""
        return cast(wire.Changed, self.call("pin", id=id))

    def unpin(self, id: str) -> wire.Changed:
        """Lets a pinned drawer age again."""
        return cast(wire.Changed, self.call("unpin", id=id))

    def forget(
        self,
        id: str | None = None,
        *,
        source: _Path | None = None,
        wing: str | None = None,
        dry_run: bool = False,
        purge: bool = False,
    ) -> wire.Changed:
        """Forgets one drawer, those of a file or folder, or a wing. `purge` erases them for good."""
        return cast(wire.Changed, self.call("forget", id=id, source=source, wing=wing, dry_run=dry_run, purge=purge))

    def pause(self, path: _Path | None = None) -> wire.Changed:
        """Stops reading the files of one project, or of all."""
        return cast(wire.Changed, self.call("pause", path=path))

    def resume(self, path: _Path | None = None) -> wire.Changed:
        """Ends a pause and catches up."""
        return cast(wire.Changed, self.call("resume", path=path))

    def history(self, *, limit: int = 20) -> wire.History:
        """Lists operations, newest first."""
        return cast(wire.History, self.call("history", limit=limit))

    def undo(self, operation: str | None = None) -> wire.Changed:
        """Reverses one operation, by default the newest, and keeps the later ones."""
        return cast(wire.Changed, self.call("undo", operation=operation))

    def backup(self, *, note: str | None = None, full: bool = False) -> wire.Backup:
        """Makes a backup. A `full` one needs no other."""
        return cast(wire.Backup, self.call("backup", note=note, full=full))

    def backup_list(self) -> wire.Backups:
        """Lists the backups, newest first."""
        return cast(wire.Backups, self.call("backup_list"))

    def backup_verify(self, id: str | None = None) -> wire.Verified:
        """Checks one backup, or all. Damage is reported, not raised."""
        return cast(wire.Verified, self.call("backup_verify", id=id))

    def backup_prune(self, ids: Sequence[str] | None = None, *, dry_run: bool = False) -> wire.Pruned:
        """Removes the backups that are named, or else those past the retention limits."""
        return cast(wire.Pruned, self.call("backup_prune", ids=ids, dry_run=dry_run))

    def rollback(self, id: str | None = None, *, dry_run: bool = False) -> wire.RolledBack:
        """Returns the whole palace to a backup, or to the moment before an operation."""
        return cast(wire.RolledBack, self.call("rollback", id=id, dry_run=dry_run))

    def export(self, path: _Path, *, wing: str | None = None, markdown: bool = False) -> wire.Exported:
        """Writes the drawers to a file of JSON lines, or to a new folder of Markdown."""
        return cast(wire.Exported, self.call("export", path=path, wing=wing, markdown=markdown))

    def import_(self, path: _Path) -> wire.Imported:
        """The socket's `import`: adds the drawers of an export that are not here yet."""
        return cast(wire.Imported, self.call("import", path=path))


def _for_the_wire(name: str, value: Any) -> object:
    """Paths are made absolute here, since the daemon does not know the caller's folder."""
    if name == "paths":
        return [_for_the_wire("path", path) for path in ([value] if isinstance(value, str | os.PathLike) else value)]
    if name not in ("path", "source", "cwd"):
        return value
    try:
        if os.fspath(value):
            return absolute(value)
    except (OSError, ValueError) as error:
        raise CortexError("invalid", f"Cannot resolve the path {value!r}: {error}. Give an absolute one.") from error
    # An unset shell variable must not come to mean the current folder.
    raise CortexError("invalid", f"The {name} is empty. Write . for the current folder.")
