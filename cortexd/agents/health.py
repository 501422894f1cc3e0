"""Checks that each connected agent can reach the palace, by running its hook as the agent would."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from cortexd import agents, wire
from cortexd.agents import connections, records
from cortexd.agents.base import Agent
from cortexd.agents.fields import json_record_in
from cortexd.common import tallies
from cortexd.common.checkouts import text_of
from cortexd.common.dates import iso
from cortexd.common.limits import MAX_SETTINGS_BYTES
from cortexd.common.paths import PalacePaths, with_tilde
from cortexd.common.phrases import counted

_SECONDS = 20
_WAY_OUT = "Run `cortex setup` again."


def checks(paths: PalacePaths) -> list[wire.Check]:
    """A check for each agent that is connected, or that has left a trace."""
    connected = connections.set_up(paths)
    with ThreadPoolExecutor() as pool:
        faults = list(pool.map(lambda connection: _fault_of(connection, paths), connected))
    found = []
    for agent in agents.every():
        own = [fault for one, fault in zip(connected, faults, strict=True) if one.agent.name == agent.name]
        heard, skipped = tallies.read(paths, tallies.heard(agent.name))[1], _skipped(paths, agent)
        if own or heard or skipped:
            state = " ".join(filter(None, own)) or ("Its hook runs." if own else "Setup has not connected it.")
            last = f"Last heard from {iso(heard)}." if heard else f"Not heard from yet. {agent.after_setup * bool(own)}"
            detail = " ".join(f"{state} {last} {skipped}".split())
            found.append(
                wire.Check(name=agent.name, ok=not any(own), detail=detail, last_heard=iso(heard) if heard else None)
            )
    return found


def _skipped(paths: PalacePaths, agent: Agent) -> str:
    names = {"event": tallies.skipped_events(agent.name), "transcript record": tallies.skipped_records(agent.name)}
    counts = [counted(count, what) for what, name in names.items() if (count := tallies.read(paths, name)[0])]
    return f"Skipped as not understood: {' and '.join(counts)}." if counts else ""


def _fault_of(connection: connections.InstalledHooks, paths: PalacePaths) -> str | None:
    command, path = connection.command, connection.path
    settings, shown = text_of("/", path, MAX_SETTINGS_BYTES), with_tilde(path)
    spellings = (json.dumps(command, ensure_ascii=is_escaped)[1:-1] for is_escaped in (False, True))
    if not command or not any(spelling in settings for spelling in spellings):
        return f"{shown} lacks our hooks. {_WAY_OUT}"
    try:
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            input=json.dumps({records.PROBE: True}).encode(),
            capture_output=True,
            cwd="/",
            env={"HOME": os.path.expanduser("~"), "PATH": os.defpath},
            timeout=_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return f"The hook in {shown} does not answer. {_WAY_OUT}"
    answer = json_record_in(done.stdout.decode(errors="replace"))
    if not answer.get(records.PROBE):
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300] or "it is another release's"
        return f"The hook in {shown} does not run ({cause}). If you have moved cortexd, run `cortex setup` again."
    return None if answer.get("home") == paths.data else f"The hook in {shown} leads to another palace. {_WAY_OUT}"
