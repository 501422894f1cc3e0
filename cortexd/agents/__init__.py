"""What cortexd knows of each coding agent: its folders, instruction files, settings, events and tools.

To add an agent, write a module with an `AGENT`, and name it here. Hooks load this package, so it imports little.
"""

from cortexd.agents.base import Agent

NAMES = ("claude", "codex", "gemini", "cursor", "copilot", "opencode")
DEFAULT = "claude"


def named(name: str) -> Agent:
    agent: Agent = __import__(f"{__name__}.{name}", fromlist=["AGENT"]).AGENT
    return agent


def every() -> list[Agent]:
    return [named(name) for name in NAMES]
