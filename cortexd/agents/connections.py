"""Which agents are connected to a palace, going by the record that setup keeps and by the hooks that have run."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from cortexd import agents
from cortexd.agents.base import Agent
from cortexd.agents.fields import Record
from cortexd.common import tallies
from cortexd.common.paths import PalacePaths

_Found = TypeVar("_Found")


class InstalledHooks(NamedTuple):
    agent: Agent
    path: str
    hooks: object
    """What setup has put into the file at `path`, or None."""
    command: str | None


def profiles_in(record: Record) -> list[Agent]:
    """The profiles in a record of setup. The first format shows one only in the variables of the agent's server."""
    if "profiles" in record:
        return [agents.named(name).at(str(profile)) for name, profile in record["profiles"]]
    edits = (made["edit"] for made in record["made"])
    variables = {edit["owner"]: edit["value"].get("env", {}) for edit in edits if edit["kind"].endswith("_server")}
    named = map(agents.named, record["agents"])
    return [agent.at(variables.get(agent.name, {}).get(agent.folder_variable, "")) for agent in named]


def _recorded(paths: PalacePaths, read: Callable[[Record], _Found], otherwise: _Found) -> _Found:
    """Reads from the record of setup. Setup itself reports one that is damaged."""
    with (
        suppress(OSError, ValueError, KeyError, TypeError, AttributeError, ImportError),
        open(paths.setup, "rb") as file,
    ):
        return read(json.load(file))
    return otherwise


def set_up(paths: PalacePaths) -> list[InstalledHooks]:
    return _recorded(paths, lambda record: [_connection(agent, record) for agent in profiles_in(record)], [])


def _connection(agent: Agent, record: Record) -> InstalledHooks:
    for edit in (made["edit"] for made in record["made"] if made["edit"]["owner"] == agent.name):
        if edit.get("profile") in (None, agent.profile) and (edit["kind"] == "hooks" or edit.get("command")):
            command = edit.get("command") or edit["value"]["SessionStart"]["hooks"][0]["command"]  # format 1
            return InstalledHooks(agent, edit["path"], edit["value"], command)
    return InstalledHooks(agent, agent.hooks_file(), None, None)


def in_use(paths: PalacePaths) -> list[Agent]:
    """Each agent that setup has connected, or whose hooks have come by other means, such as a plugin."""
    names = {connection.agent.name for connection in set_up(paths)}
    return [
        agent for agent in agents.every() if agent.name in names or tallies.read(paths, tallies.heard(agent.name))[1]
    ]


def patterns_for(paths: PalacePaths, folder: str) -> tuple[str, ...]:
    """The only files to read in a source, if it is an agent's. Beside their transcripts, agents keep keys and logs."""
    owner = _recorded(paths, lambda record: record["transcripts"].get(folder), None)
    own = (agent for agent in agents.every() if agent.name == owner or folder in agent.transcript_folders())
    return next((agent.transcript_patterns for agent in own), ())
