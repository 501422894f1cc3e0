"""`cortex uninstall`. It never starts a daemon."""

import glob
import os
import shlex
import shutil
import sys
from contextlib import suppress

from cortexd.client import launcher
from cortexd.common import pending_sources, uninstalled
from cortexd.common.file_lock import exclusively
from cortexd.common.instance import running_pid
from cortexd.common.paths import PalacePaths
from cortexd.install import services, steps
from cortexd.install.manifest import SetupManifest

_THE_PALACE = "all memories and backups, for good"


def _has_a_palace(paths: PalacePaths) -> bool:
    signs = (paths.store, paths.lock, paths.setup, paths.setup_lock, paths.start_lock, paths.team_link)
    return any(map(os.path.exists, signs))


def _our_sources(record: SetupManifest) -> list[str]:
    return [path for path, is_ours in record.sources.items() if is_ours]


def preview(paths: PalacePaths, *, purge: bool) -> steps.SetupReport:
    record, report = SetupManifest.load(paths), steps.SetupReport()
    for step in steps.plan(record.made, [], report):
        step.note_in(report)
    for path in _our_sources(record):
        report.note("unwatch", path, "what was read stays")
    if running_pid(paths):
        report.note("stop", paths.data, "the daemon")
    if purge and _has_a_palace(paths):
        report.note("delete", paths.data, _THE_PALACE)
    if purge and os.path.isdir(paths.team):
        report.note("delete", paths.team, "every user's and project's palace, and the team's fixes")
    return report


def apply(paths: PalacePaths, *, purge: bool) -> steps.SetupReport:
    report = steps.SetupReport()
    if not _has_a_palace(paths):
        return report
    with exclusively(paths, paths.setup_lock):
        record, was_running = SetupManifest.load(paths), running_pid(paths)
        service, record.service, record.profiles = record.service, None, []
        services.release(service)
        steps.apply_all(steps.plan(record.made, [], report), record, paths, report)
        services.announce(service, start=False)
        launcher.stop(paths)  # after the hooks are gone, which would start it again
        if sources := _our_sources(record):
            pending_sources.leave(paths, dict.fromkeys(sources, False))
        for path in sources:
            report.note("unwatch", path, "what was read stays")
        if was_running:
            report.note("stop", paths.data, "the daemon")
        for folder in reversed(record.folders):
            with suppress(OSError):  # it holds something else by now
                os.rmdir(folder)
        record.sources, record.folders = {}, record.folders if record.made else []
        record.transcripts = {}
        record.save(paths)
        if purge and record.made:
            report.notices.append("The palace was kept, since it holds the record of what is still to be taken back.")
        elif purge:
            _delete(paths, report)
    return report


def _delete(paths: PalacePaths, report: steps.SetupReport) -> None:
    """Deletes the palace's own files. CORTEX_HOME may be a folder that holds other things too."""
    uninstalled.mark(paths)
    for place in paths.own_files():
        for path in (place, f"{place}-wal", f"{place}-shm", *glob.glob(f"{glob.escape(place)}.*.tmp")):
            if os.path.isdir(path) and not os.path.islink(path):
                shutil.rmtree(path)
            elif os.path.lexists(path):
                os.unlink(path)
    with suppress(OSError):
        os.rmdir(paths.data)
    report.note("delete", paths.data, _THE_PALACE)
    if os.path.exists(paths.config):
        report.notices.append(f"Your config stays in {paths.config}.")


def package_removal() -> str:
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return "pipx uninstall cortexd"
    if os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        return "uv tool uninstall cortexd"
    return f"{shlex.quote(sys.executable)} -m pip uninstall cortexd"
