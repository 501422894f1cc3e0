"""The typed Python form of the socket's methods."""

from collections.abc import Sequence
from typing import TypedDict, Unpack, cast

from cortexd import wire
from cortexd.client.base import AnyPath, here
from cortexd.client.dmn import DmnCalls
from cortexd.client.evolution import EvolutionCalls
from cortexd.client.structured import StructuredCalls
from cortexd.client.team import TeamCalls


class _Filters(TypedDict, total=False):
    wing: str | None
    room: str | None
    source: AnyPath | None
    layer: wire.Layer | None
    kind: wire.Kind | None
    tags: Sequence[str] | None
    since: str | None
    until: str | None
    stale: bool


class Client(StructuredCalls, EvolutionCalls, DmnCalls, TeamCalls):
    """A connection to the daemon of one palace. Threads may share it; their calls take turns.

    Every method returns the object that `cortex --json` prints, or raises `CortexError`.

    `home` is the palace's folder, as CORTEX_HOME would give it. The daemon is started when needed, unless
    `autostart` is False or CORTEX_AUTOSTART is 0. `timeout` is how long it may stay silent; long calls
    report to `on_progress`, and each report starts that time anew. After `cortex team join`, calls go to
    the team's daemon, unless `team` is False or CORTEX_TEAM is 0.
    """

    def ping(self) -> wire.Identity:
        """Says which daemon this is."""
        return cast(wire.Identity, self.call("ping"))

    def status(self, *, cwd: AnyPath | None = None) -> wire.Status:
        """The dashboard's figures. `pending` is 0 once everything is fully indexed."""
        return cast(wire.Status, self.call("status", cwd=here(cwd)))

    def health(self, *, repair: bool = False) -> wire.Health:
        """Checks the palace, and with `repair` mends what it can. A failed check is reported, not raised."""
        return cast(wire.Health, self.call("health", repair=repair))

    def reload(self) -> wire.Reloaded:
        """Has the daemon read its config again."""
        return cast(wire.Reloaded, self.call("reload"))

    def init(self, paths: Sequence[AnyPath] | None = None) -> wire.InitResult:
        """Fetches the model if it is missing, watches each path, and returns when all is indexed."""
        return cast(wire.InitResult, self.call("init", paths=paths))

    def watch(
        self,
        path: AnyPath,
        *,
        wing: str | None = None,
        layer: wire.SourceLayer | None = None,
        wait: bool = True,
        include_forgotten: bool = False,
    ) -> wire.MineResult:
        """Adds a source, mines it and keeps it current."""
        result = self.call("watch", path=path, wing=wing, layer=layer, wait=wait, include_forgotten=include_forgotten)
        return cast(wire.MineResult, result)

    def mine(
        self,
        path: AnyPath,
        *,
        wing: str | None = None,
        layer: wire.SourceLayer | None = None,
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

    def unwatch(self, path: AnyPath, *, forget: bool = False, dry_run: bool = False) -> wire.Changed:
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
        fold: bool = True,
        marks: bool = False,
        memories: bool = False,
        **filters: Unpack[_Filters],
    ) -> wire.SearchResult:
        """Finds drawers by meaning and by their words, best first."""
        options = {"limit": limit, "budget": budget, "min_score": min_score, "explain": explain, "fold": fold}
        options |= {"marks": marks, "memories": memories}
        return cast(wire.SearchResult, self.call("search", query=query, **options, **filters))

    def list(self, *, limit: int = 20, offset: int = 0, **filters: Unpack[_Filters]) -> wire.Listing:
        """Lists drawers, newest first."""
        return cast(wire.Listing, self.call("list", limit=limit, offset=offset, **filters))

    def get(self, id: str, *, around: int = 1) -> wire.DrawerDetail:
        """One drawer, with its links, and `around` passages from before and after it."""
        return cast(wire.DrawerDetail, self.call("get", id=id, around=around))

    def add(
        self,
        text: str,
        *,
        wing: str | None = None,
        room: str | None = None,
        tags: Sequence[str] | None = None,
        importance: float | None = None,
        cwd: AnyPath | None = None,
    ) -> wire.Added:
        """Stores a memory. Without `wing` it goes to the project of `cwd`, or of the current folder."""
        result = self.call("add", text=text, wing=wing, room=room, tags=tags, importance=importance, cwd=here(cwd))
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
        source: AnyPath | None = None,
        wing: str | None = None,
        dry_run: bool = False,
        purge: bool = False,
    ) -> wire.Changed:
        """Forgets one drawer, those of a file or folder, or a wing. `purge` erases them for good."""
        return cast(wire.Changed, self.call("forget", id=id, source=source, wing=wing, dry_run=dry_run, purge=purge))

    def pause(self, path: AnyPath | None = None) -> wire.Changed:
        """Stops reading the files of one project, or of all."""
        return cast(wire.Changed, self.call("pause", path=path))

    def resume(self, path: AnyPath | None = None) -> wire.Changed:
        """Ends a pause and catches up."""
        return cast(wire.Changed, self.call("resume", path=path))

    def history(self, *, limit: int = 20, offset: int = 0, ids: Sequence[str] | None = None) -> wire.History:
        """Lists operations, newest first."""
        return cast(wire.History, self.call("history", limit=limit, offset=offset, ids=ids))

    def history_show(self, operation: str, *, limit: int = 20) -> wire.OperationDetail:
        """One operation, with the drawers and links that it touched."""
        return cast(wire.OperationDetail, self.call("history_show", operation=operation, limit=limit))

    def undo(self, operation: str | None = None) -> wire.Changed:
        """Reverses one operation, by default the newest, and keeps the later ones."""
        return cast(wire.Changed, self.call("undo", operation=operation))

    def backup(self, *, note: str | None = None, full: bool = False) -> wire.Backup:
        """Makes a backup. A `full` one needs no other."""
        return cast(wire.Backup, self.call("backup", note=note, full=full))

    def backup_before_setup(self) -> wire.Backups:
        """Makes an automatic backup, unless nothing has changed since the last."""
        return cast(wire.Backups, self.call("backup_before_setup"))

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

    def export(self, path: AnyPath, *, wing: str | None = None, markdown: bool = False) -> wire.Exported:
        """Writes the drawers to a file of JSON lines, or to a new folder of Markdown."""
        return cast(wire.Exported, self.call("export", path=path, wing=wing, markdown=markdown))

    def import_(
        self,
        path: AnyPath,
        *,
        made_by: wire.Maker = "cortexd",
        include_forgotten: bool = False,
        merge_wings: bool = False,
    ) -> wire.Imported:
        """The socket's `import`: adds the drawers of an export, or of a MemPalace, that are not here yet."""
        options = {"include_forgotten": include_forgotten or None, "merge_wings": merge_wings or None}
        return cast(wire.Imported, self.call("import", path=path, made_by=made_by, **options))
