"""Chooses the instruction files for a promoted rule, so that each agent in use loads it."""

import os
from collections.abc import Iterator, Sequence
from itertools import combinations

from cortexd import agents
from cortexd.agents import connections
from cortexd.agents.base import Agent
from cortexd.common.paths import PalacePaths
from cortexd.identity import loaded_files
from cortexd.mining import projects

_NAMES = list(dict.fromkeys(name for one in agents.every() for group in one.instruction_groups for name in group))
_NOT_FOR_RULES = ("CLAUDE.local.md", "CONTEXT.md")


def is_usual(path: str) -> bool:
    return any(path.endswith(f"/{name}") for name in _NAMES)


def choose(paths: PalacePaths, folder: str) -> list[str]:
    """As few files as reach the most agents, and of those as few new ones. No new file may hide one that is loaded."""
    top = projects.checkout_of(folder) or folder
    top = next((place for place in (top, folder) if _present_in(place)), top)
    present = _present_in(top)
    loading = connections.in_use(paths) or [
        next((agent for agent in agents.every() if agent.loaded_among(present)), agents.named(agents.DEFAULT))
    ]
    loaded = {agent: {one.file.path for one in loaded_files.find(paths, top, agent).files} for agent in loading}

    def reaches(names: Sequence[str], agent: Agent) -> bool:
        by_a_link_or_import = any(os.path.realpath(os.path.join(top, name)) in loaded[agent] for name in names)
        return by_a_link_or_import or not set(names).isdisjoint(agent.loaded_among({*present, *names}))

    def cost(names: Sequence[str]) -> tuple[int, int, int]:
        return -sum(reaches(names, agent) for agent in loading), len({*names} - {*present}), len(names)

    best = min(_harmless_choices(present, loading), key=cost, default=[loading[0].instruction_file])
    return [os.path.join(top, name) for name in best]


def _present_in(folder: str) -> list[str]:
    return [name for name in _NAMES if os.path.isfile(os.path.join(folder, name))]


def _harmless_choices(present: list[str], loading: list[Agent]) -> Iterator[Sequence[str]]:
    names = [name for name in present if name not in _NOT_FOR_RULES] + [agent.instruction_file for agent in loading]
    names = list(dict.fromkeys(names))
    for chosen in (chosen for count in range(len(names)) for chosen in combinations(names, count + 1)):
        if all({*agent.loaded_among(present)} <= {*agent.loaded_among({*present, *chosen})} for agent in loading):
            yield chosen
