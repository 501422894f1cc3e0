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
from cortexd.install.steps import SetupReport

_THE_PALACE = "all memories and backups, for good"


def _has_a_palace(places: PalacePaths) -> bool:
    signs = (places.store, places.lock, places.setup, places.setup_lock, places.start_lock, places.team_link)
    return any(map(os.path.exists, signs))


def _our_sources(record: SetupManifest) -> list[str]:
    return [path for path, is_ours in record.sources.items() if is_ours]


def preview(places: PalacePaths, *, purge: bool) -> SetupReport:
    record, report = SetupManifest.load(places), SetupReport()
    for step in steps.plan(record.made, [], report):
        step.note_in(report)
    for path in _our_sources(record):
        report.note("unwatch", path, "what was read stays")
    if running_pid(places):
        report.note("stop", places.data, "the daemon")
    if purge and _has_a_palace(places):
        report.note("delete", places.data, _THE_PALACE)
    if purge and os.path.isdir(places.team):
        report.note("delete", places.team, "every user's and project's palace, and the team's fixes")
    return report


def apply(places: PalacePaths, *, purge: bool) -> SetupReport:
    report = SetupReport()
    if not _has_a_palace(places):
        return report
    with exclusively(places, places.setup_lock):
        record, was_running = SetupManifest.load(places), running_pid(places)
        service, record.service, record.agents = record.service, None, []
        services.release(service)
        steps.apply_all(steps.plan(record.made, [], report), record, places, report)
        services.announce(service, start=False)
        launcher.stop(places)  # after the hooks are gone, which would start it again
        if sources := _our_sources(record):
            pending_sources.leave(places, dict.fromkeys(sources, False))
        for path in sources:
            report.note("unwatch", path, "what was read stays")
        if was_running:
            report.note("stop", places.data, "the daemon")
        for folder in reversed(record.folders):
            with suppress(OSError):  # it holds something else by now
                os.rmdir(folder)
        record.sources, record.folders = {}, record.folders if record.made else []
        record.save(places)
        if purge and record.made:
            report.notices.append("The palace was kept, since it holds the record of what is still to be taken back.")
        elif purge:
            _delete(places, report)
    return report


def _delete(places: PalacePaths, report: SetupReport) -> None:
    """Deletes the palace's own files. CORTEX_HOME may be a folder that holds other things too."""
    uninstalled.mark(places)
    for place in places.own_files():
        for path in (place, f"{place}-wal", f"{place}-shm", *glob.glob(f"{glob.escape(place)}.*.tmp")):
            if os.path.isdir(path) and not os.path.islink(path):
                shutil.rmtree(path)
            elif os.path.lexists(path):
                os.unlink(path)
    with suppress(OSError):
        os.rmdir(places.data)
    report.note("delete", places.data, _THE_PALACE)
    if os.path.exists(places.config):
        report.notices.append(f"Your config stays in {places.config}.")


def package_removal() -> str:
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return "pipx uninstall cortexd"
    if os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        return "uv tool uninstall cortexd"
    return f"{shlex.quote(sys.executable)} -m pip uninstall cortexd"
