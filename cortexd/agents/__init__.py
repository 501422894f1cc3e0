"""What cortexd knows of each coding agent: its folders, instruction files, settings, events and tools.

To add an agent, write a module with an `AGENT`, and name it here. Hooks load this package, so it imports little.
"""

from cortexd.agents.base import Agent, Hooks

NAMES = ("claude", "codex", "gemini", "cursor")
_DEFAULT = "claude"


def named(name: str) -> Agent:
    agent: Agent = __import__(f"{__name__}.{name}", fromlist=["AGENT"]).AGENT
    return agent


def every() -> list[Agent]:
    return [named(name) for name in NAMES]


def default() -> Agent:
    return named(_DEFAULT)


def default_hooks() -> Hooks:
    """The hook protocol that `cortex hook` speaks."""
    hooks = default().hooks
    assert hooks
    return hooks
