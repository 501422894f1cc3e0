"""`cortex setup`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from cortexd import agents
from cortexd.client import launcher
from cortexd.client.api import Client
from cortexd.common import pending_sources
from cortexd.common.errors import CortexError
from cortexd.common.file_lock import alone
from cortexd.common.instance import may_autostart, running_pid
from cortexd.common.paths import Places
from cortexd.install import agent_settings, services, steps
from cortexd.install.edit import Edit
from cortexd.install.launch import Launch
from cortexd.install.manifest import Manifest
from cortexd.install.steps import Report, Step


@dataclass(frozen=True)
class Wishes:
    agents: Sequence[str]
    """Those of an earlier setup stay."""
    service: str
    folders: Sequence[str]
    in_a_team: bool = False
    """Then this machine needs no daemon, and has none to read its transcripts."""


@dataclass(frozen=True)
class _Plan:
    agents: list[str]
    steps: list[Step]
    sources: dict[str, str]
    """What each is."""


def _watched() -> list[str] | None:
    """None if no daemon says."""
    with suppress(CortexError), Client(autostart=False, timeout=10) as client:
        return [source["path"] for source in client.sources()["sources"] if source["watched"]]
    return None


def _plan(places: Places, record: Manifest, wishes: Wishes, report: Report) -> _Plan:
    launch = Launch.here(places)
    chosen = [agent for agent in agents.NAMES if agent in (*record.agents, *wishes.agents)]
    wanted: list[Edit] = []
    for agent in map(agents.named, chosen):
        with report.skipping(agent.folder()):
            wanted += agent_settings.edits_for(agent, launch)
    owners = {*(edit.owner for edit in wanted), *services.NAMES}
    wanted += services.edits_for(wishes.service, launch)
    to_take = steps.plan([made for made in record.made if made.edit.owner in owners], wanted, report)
    if any(skipped["path"] == edit.path for skipped in report.skipped for edit in wanted if edit.owner == "systemd"):
        to_take = [step for step in to_take if step.edit.owner != "systemd"]  # a unit that is not ours stays as it is

    if wishes.in_a_team:
        return _Plan(chosen, to_take, {})
    sources = {
        path: f"{one.title}'s transcripts" for one in map(agents.named, chosen) for path in one.transcript_folders()
    }
    sources |= dict.fromkeys(wishes.folders, "your folder")
    known = record.sources if (watched := _watched()) is None else watched
    return _Plan(chosen, to_take, {path: what for path, what in sources.items() if path not in known})


def preview(places: Places, wishes: Wishes) -> Report:
    report = Report()
    plan = _plan(places, Manifest.load(places), wishes, report)
    for step in plan.steps:
        step.note_in(report)
    for path, what in plan.sources.items():
        report.note("watch", path, what)
    return report


def apply(places: Places, wishes: Wishes, client: Client) -> Report:
    with alone(places, places.setup_lock):  # two setups at once would each overwrite the other's record
        record, report = Manifest.load(places), Report()
        plan = _plan(places, record, wishes, report)
        if not wishes.in_a_team and os.path.exists(places.store) and (may_autostart() or running_pid(places)):
            client.backup_before_setup()
        with _handing_over(plan, places, record, report):
            record.agents, record.service = plan.agents, wishes.service
            steps.take_all(plan.steps, record, places, report)
            if not any(made.edit.owner == wishes.service for made in record.made):
                record.service = "none"
            record.save(places)
        if may_autostart() and not wishes.in_a_team:
            with report.skipping(places.data):
                launcher.ensure_running(places)
        for path, what in plan.sources.items():
            with report.skipping(path):
                _watch(path, record, places, client)
                report.note("watch", path, what)
        return report


@contextmanager
def _handing_over(plan: _Plan, places: Places, record: Manifest, report: Report) -> Iterator[None]:
    """A manager looks after no daemon but the one that it started."""
    managers = {step.edit.owner for step in plan.steps if step.changes_text} & {"systemd", "launchd"}
    if record.service in managers:
        services.release(record.service)
    if managers and may_autostart():
        launcher.stop(places)
    yield
    for service in managers:
        if problem := services.announce(service, start=service == record.service and may_autostart()):
            report.notices.append(
                f"{service} could not be told ({problem}). It will see the change at your next login."
            )


def _watch(path: str, record: Manifest, places: Places, client: Client) -> None:
    steps.make_folder(path, record, places)
    watched = _watched()
    is_new = path not in (watched or ())
    record.sources[path] = record.sources.get(path) or is_new
    record.save(places)
    if watched is None:
        pending_sources.leave(places, {path: True})
    elif is_new:
        client.watch(path, wait=False)
