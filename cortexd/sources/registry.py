"""Decides what the palace reads: adds and removes sources, and pauses projects."""

import os
import sqlite3

from cortexd import wire
from cortexd.common import pending_sources, remote_paths
from cortexd.common.errors import CortexError
from cortexd.common.paths import is_within, printable
from cortexd.common.phrases import counted
from cortexd.forgetting import removal
from cortexd.mining import pauses, projects
from cortexd.palace import Palace
from cortexd.store import operations, sources
from cortexd.store.database import IN_LIST, as_list, column


def check_minable(palace: Palace, path: str) -> None:
    if printable(path) != path:
        raise CortexError("invalid", f"The path {printable(path)} is not UTF-8. Rename it, or give its parent.")
    if is_within(path, palace.paths.data):
        raise CortexError("invalid", f"{path} is part of the palace itself. Choose another folder.")
    try:
        os.stat(path)
        if os.path.isdir(path):
            os.scandir(path).close()
    except OSError as error:
        raise CortexError("not_found", f"Cannot read {path}: {error.strerror}. Check the path.") from error


def source_for(
    palace: Palace, path: str, wing: str | None, layer: wire.SourceLayer | None, *, watch: bool
) -> sources.SourceRow:
    """The source that `path` is to be mined as. Its key is 0 if it is new. Nothing is written."""
    with palace.store.read() as db:
        known, around = sources.at(db, path), sources.owner(sources.active(db), path)
    # To mine a part of a source is to bring that part up to date, not to give it a wing of its own.
    if around and around.path != path and not (watch or wing or layer) and palace.miner.reaches(around, path):
        return around
    return sources.SourceRow(
        key=known.key if known else 0,
        path=path,
        is_folder=os.path.isdir(path),
        mode="watched" if watch or (known and known.mode == "watched") else "once",
        wing=wing or (known.wing if known else None),
        layer=layer or (known.layer if known else "recall"),
    )


def register(palace: Palace, source: sources.SourceRow, path: str, *, include_forgotten: bool) -> sources.SourceRow:
    verb = "watch" if source.mode == "watched" else "mine"
    with palace.miner.lock:
        with palace.store.operation(verb) as operation:
            operation.db.execute(
                """INSERT INTO sources (path, is_folder, mode, wing, layer) VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT (path) DO UPDATE SET is_folder = ?2, mode = ?3, wing = ?4, layer = ?5""",
                [source.path, source.is_folder, source.mode, source.wing, source.layer],
            )
            operation.summary = f"{'Watched' if verb == 'watch' else 'Mined'} {path}"
            if include_forgotten:
                removal.lift_tombstones(operation.db, path)
                operation.summary += ", forgotten text included"
        with palace.store.write() as db:
            if path == source.path:
                db.execute("UPDATE sources SET scan_due = 1 WHERE path = ?", [path])
            registered = sources.at(db, source.path)
    assert registered is not None
    return registered


def _to_unwatch(db: sqlite3.Connection, path: str, *, forget: bool) -> sources.SourceRow:
    source = sources.at(db, path)
    if source and (forget or source.mode != "retired"):
        return source
    around = sources.owner(sources.active(db), path)
    hint = "`cortex sources` lists them."
    if around:
        hint = f"It lies in {around.path}: unwatch that, or name it in a .cortexignore there."
    raise CortexError("not_found", f"{path} is not a source. {hint}")


def _drawers_of(db: sqlite3.Connection, source: sources.SourceRow) -> list[int]:
    sql = "SELECT drawers.key FROM documents JOIN drawers ON document = documents.key WHERE source = ?"
    return column(db, sql, [source.key])


def unwatch(palace: Palace, path: str, *, forget: bool, dry_run: bool) -> wire.Changed:
    with palace.store.read() as db:
        count = len(_drawers_of(db, _to_unwatch(db, path, forget=forget)))
    held = counted(count, "drawer")
    if dry_run:
        summary = f"Would stop watching {path} and {'forget' if forget else 'keep'} its {held}"
        return operations.outcome(summary, count if forget else 0)
    with palace.miner.lock, palace.store.operation("unwatch") as operation:
        db = operation.db
        source = _to_unwatch(db, path, forget=forget)
        db.execute("UPDATE sources SET mode = 'retired' WHERE key = ?", [source.key])
        is_covered = sources.owner(sources.active(db), path) is not None
        if forget:
            found = removal.cascade_of(db, _drawers_of(db, source), path)
            removal.remove_for_good(db, removal.keys_of(db, found))
            removal.redact(db, found)
            if is_covered:  # or the source around it would mine it again
                removal.remove_for_good(db, _drawers_of(db, source))
            db.execute("DELETE FROM sources WHERE key = ?", [source.key])
            sources.mark_forks_for_reread(db)
        operation.summary = f"Stopped watching {path} and {'forgot' if forget else 'kept'} its {held}"
    palace.on_sources_changed(is_covered)
    return operation.result(count if forget else 0)


def apply_pending(palace: Palace) -> None:
    """Watches and unwatches the folders that `setup` or `uninstall` left while no daemon ran."""
    for path, is_wanted in pending_sources.load(palace.paths).items():
        try:
            if is_wanted:
                check_minable(palace, path)
                register(palace, source_for(palace, path, None, None, watch=True), path, include_forgotten=False)
            else:
                unwatch(palace, path, forget=False, dry_run=False)
        except CortexError as error:
            if error.reason not in ("not_found", "invalid"):
                raise
    pending_sources.clear(palace.paths)


def note_projects(palace: Palace) -> None:
    """Notes what tells each known repository from others, while it still lies where it was met."""
    with remote_paths.paths_are(remote=palace.sharing.is_remote):
        with palace.store.read() as db:
            outdated = projects.outdated(db)
        for project in outdated:
            with palace.store.write() as db:
                projects.wing_of(db, project)


def _project_name(project: str) -> str:
    return "all projects" if project == projects.EVERYTHING else project


def pause(palace: Palace, folder: str | None) -> wire.Changed:
    if folder is not None and remote_paths.is_local() and not os.path.isdir(folder):
        raise CortexError("not_found", f"{printable(folder)} is not a folder. Give a project's folder, or none.")
    project = projects.EVERYTHING if folder is None else projects.project_of(folder)
    with palace.miner.lock, palace.store.operation("pause") as operation:
        if operation.db.execute("INSERT OR IGNORE INTO pauses (project) VALUES (?)", [project]).rowcount:
            operation.db.execute("INSERT INTO silences (project, since) VALUES (?, ?)", [project, palace.store.now()])
        if projects.checkout_of(project) == project:  # so that the pause holds after a move, and in a clone
            projects.wing_of(operation.db, project)
        operation.summary = f"Paused {_project_name(project)}"
    return operation.result()


def resume(palace: Palace, folder: str | None) -> wire.Changed:
    project = projects.EVERYTHING if folder is None else projects.project_of(folder)
    with palace.miner.lock, palace.store.operation("resume") as operation:
        paused = pauses.current(operation.db)
        if wider := [other for other in paused if other != project and is_within(project, other)]:
            command = "cortex resume" + ("" if wider[0] == projects.EVERYTHING else f" {wider[0]}")
            raise CortexError("conflict", f"The pause is on {_project_name(wider[0])}. Run `{command}`.")
        elsewhere = pauses.of_the_same_project(operation.db, paused, project)
        lifted = [other for other in paused if is_within(other, project) or other in elsewhere]
        operation.db.executemany("DELETE FROM pauses WHERE project = ?", [[other] for other in lifted])
        sql = f"UPDATE silences SET until = ? WHERE until IS NULL AND project {IN_LIST}"
        operation.db.execute(sql, [palace.store.now(), as_list(lifted)])
        if lifted:
            sources.mark_databases_for_reread(operation.db)
        operation.summary = f"Resumed {_project_name(project)}" if lifted else "Nothing was paused there"
    palace.on_sources_changed(True)
    return operation.result()
