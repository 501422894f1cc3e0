"""Notices that an earlier release's setup installed other hooks than this one needs."""

from cortexd.agents import connections
from cortexd.common import tallies
from cortexd.common.paths import PalacePaths
from cortexd.common.version import __version__


def notices(paths: PalacePaths) -> list[str]:
    found = []
    for agent, _, hooks, command in connections.set_up(paths):
        if not command:
            found.append(f"{agent.title} has no hooks, so it is neither briefed nor guarded. Run `cortex setup` again.")
        elif hooks != agent.hooks(command):
            cause = f"{agent.title} has the hooks of an earlier release, which lack some events."
            found.append(f"{cause} Run `cortex setup` again.")
    return list(dict.fromkeys(found))


def take_for_an_agent(paths: PalacePaths) -> str | None:
    """The notice for an agent to pass on, once for each release."""
    name = f"setup-notice-{__version__}"
    if tallies.read(paths, name)[0] or not notices(paths):
        return None
    tallies.add(paths, name)
    return "cortexd was upgraded, and has new hooks. Tell the user to run `cortex setup` again."
