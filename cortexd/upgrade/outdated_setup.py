"""Notices that an earlier release's setup installed other hooks than this one needs."""

import json
from contextlib import suppress

from cortexd import agents
from cortexd.agents.fields import Record
from cortexd.common import tallies
from cortexd.common.paths import PalacePaths
from cortexd.common.version import __version__


def _matchers(entries: Record) -> dict[str, object]:
    return {event: entry.get("matcher") for event, entry in entries.items()}


def notices(paths: PalacePaths) -> list[str]:
    wanted = {agent.name: (agent.title, agent.hooks.settings("")[1]) for agent in agents.every() if agent.hooks}
    found = []
    # Setup itself reports a damaged record.
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError), open(paths.setup, "rb") as file:
        for edit in (made["edit"] for made in json.load(file)["made"] if made["edit"]["kind"] == "hooks"):
            title, entries = wanted[edit["owner"]]
            if _matchers(edit["value"]) != _matchers(entries):
                found.append(
                    f"{title} has the hooks of an earlier release, so no guard is checked. Run `cortex setup` again."
                )
    return found


def take_for_an_agent(paths: PalacePaths) -> str | None:
    """The notice for an agent to pass on, once for each release."""
    name = f"setup-notice-{__version__}"
    if tallies.read(paths, name)[0] or not notices(paths):
        return None
    tallies.add(paths, name)
    return "cortexd was upgraded, and has new hooks. Tell the user to run `cortex setup` again."
