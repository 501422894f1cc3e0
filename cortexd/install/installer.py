"""`cortex setup`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from cortexd import agents, wire
from cortexd.agents.base import Agent
from cortexd.client import launcher
from cortexd.client.api import Client
from cortexd.common import pending_sources
from cortexd.common.errors import CortexError
from cortexd.common.file_lock import exclusively
from cortexd.common.instance import may_autostart, running_pid
from cortexd.common.paths import PalacePaths
from cortexd.install import agent_settings, services, steps
from cortexd.install.edit import SettingsEdit
from cortexd.install.launch import Launch
from cortexd.install.manifest import SetupManifest
from cortexd.install.steps import SetupReport, SetupStep


@dataclass(frozen=True)
class SetupOptions:
    agents: Sequence[str]
    """The agents to connect. Those of an earlier setup stay connected."""
    service: str
    folders: Sequence[str]
    in_a_team: bool = False
    """Whether this machine has joined a team, and so runs no daemon and watches no transcripts."""


@dataclass(frozen=True)
class _SetupPlan:
    agents: list[Agent]
    steps: list[SetupStep]
    sources: dict[str, str]
    """The folders to watch, each with a description."""


def _watched() -> list[str] | None:
    """The watched folders, or None if no daemon answers."""
    with suppress(CortexError), Client(autostart=False, timeout=10) as client:
        return [source["path"] for source in client.sources()["sources"] if source["watched"]]
    return None


def _plan(paths: PalacePaths, record: SetupManifest, options: SetupOptions, report: SetupReport) -> _SetupPlan:
    chosen = record.connected()
    chosen += [agent for agent in agents.every() if agent.name in options.agents and not record.has(agent)]
    launch = Launch.here(paths, chosen)
    wanted: list[SettingsEdit] = []
    for agent in chosen:
        with report.skipping(agent.folder()):
            wanted += agent_settings.edits_for(agent, launch)
    owners = {*(edit.owner for edit in wanted), *services.NAMES}
    wanted += services.edits_for(options.service, launch)
    to_take = steps.plan([made for made in record.made if made.edit.owner in owners], wanted, report)
    if any(skipped["path"] == edit.path for skipped in report.skipped for edit in wanted if edit.owner == "systemd"):
        to_take = [step for step in to_take if step.edit.owner != "systemd"]  # a unit that is not ours stays as it is
    report.notices += _still_to_do(chosen, to_take, launch)

    if options.in_a_team:
        return _SetupPlan(chosen, to_take, {})
    sources = {path: f"{a.title}'s transcripts" for a in chosen if a.name in owners for path in a.transcript_folders()}
    sources |= dict.fromkeys(options.folders, "your folder")
    known = record.sources if (watched := _watched()) is None else watched
    return _SetupPlan(chosen, to_take, {path: what for path, what in sources.items() if path not in known})


def _still_to_do(chosen: list[Agent], to_take: list[SetupStep], launch: Launch) -> list[str]:
    changed = {step.edit.path for step in to_take if step.changes_text}
    advice = [agent.after_setup for agent in chosen if agent.hooks_file() in changed]
    if launch.withheld and changed:
        advice.append(
            f"{' and '.join(launch.withheld)} holds a password, so it is written nowhere. If the model is yet to be "
            "downloaded, run `cortex daemon stop`, and then `cortexd` in this shell until `cortex status` says ready."
        )
    return list(dict.fromkeys(filter(None, advice)))


def preview(paths: PalacePaths, options: SetupOptions) -> SetupReport:
    report = SetupReport()
    plan = _plan(paths, SetupManifest.load(paths), options, report)
    for step in plan.steps:
        step.note_in(report)
    for path, what in plan.sources.items():
        report.note("watch", path, what)
    return report


def apply(paths: PalacePaths, options: SetupOptions, client: Client) -> SetupReport:
    with exclusively(paths, paths.setup_lock):  # two setups at once would each overwrite the other's record
        record, report = SetupManifest.load(paths), SetupReport()
        plan = _plan(paths, record, options, report)
        if not options.in_a_team and os.path.exists(paths.store) and (may_autostart() or running_pid(paths)):
            client.backup_before_setup()
        with _handing_over(plan, paths, record, report):
            record.profiles, record.service = [(agent.name, agent.profile) for agent in plan.agents], options.service
            record.transcripts |= {path: agent.name for agent in plan.agents for path in agent.transcript_folders()}
            steps.apply_all(plan.steps, record, paths, report)
            if not any(made.edit.owner == options.service for made in record.made):
                record.service = "none"
            record.save(paths)
        if may_autostart() and not options.in_a_team:
            with report.skipping(paths.data):
                launcher.ensure_running(paths)
        # Transcripts come last, since setup waits until it has learned from them.
        for path, what in sorted(plan.sources.items(), key=lambda source: source[0] not in options.folders):
            with report.skipping(path):
                report.found += _watch(path, record, paths, client, waits=path not in options.folders)
                report.note("watch", path, what)
        return report


@contextmanager
def _handing_over(plan: _SetupPlan, paths: PalacePaths, record: SetupManifest, report: SetupReport) -> Iterator[None]:
    """Restarts the daemon through its service manager, which looks after no daemon but one that it started."""
    managers = {step.edit.owner for step in plan.steps if step.changes_text} & {"systemd", "launchd"}
    if record.service in managers:
        services.release(record.service)
    if managers and may_autostart():
        launcher.stop(paths)
    yield
    for service in managers:
        if problem := services.announce(service, start=service == record.service and may_autostart()):
            report.notices.append(
                f"{service} could not be told ({problem}). It will see the change at your next login."
            )


def _watch(path: str, record: SetupManifest, paths: PalacePaths, client: Client, *, waits: bool) -> list[wire.Found]:
    steps.make_folder(path, record, paths)
    watched = _watched()
    is_new = path not in (watched or ())
    record.sources[path] = record.sources.get(path) or is_new
    record.save(paths)
    if watched is None:
        pending_sources.leave(paths, {path: True})
    elif is_new and (found := client.watch(path, wait=waits, vectors=False).get("found")):
        return [found]
    return []
