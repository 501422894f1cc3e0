"""What the environment of an agent's process says about its conversation. Hooks load this file, so it imports little.

A transcript does not show that environment, so a hook leaves an empty file for the conversation, which mining heeds.
"""

import os

from cortexd import agents
from cortexd.common.paths import PalacePaths

DISABLED = "CORTEX_DISABLE"
ATTENDED = "CORTEX_ATTENDED"
HEADLESS = "headless"
"""The mark of a conversation that a script runs. Not every agent's transcript says so."""
PAUSED = "paused"
"""The mark of a conversation that went on during a pause, and whose transcript has no times to cut that part by."""


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false", "no")


def is_run_by_an_agent() -> bool:
    known = (variable for agent in agents.every() for variable in agent.shell_variables)
    return any(map(is_set, (*known, "AI_AGENT")))


def is_in_a_sandbox() -> bool:
    return any(is_set(variable) for agent in agents.every() for variable in agent.sandbox_variables)


def _path(paths: PalacePaths, variable: str, conversation: str) -> str:
    return os.path.join(paths.attendance, f"{variable}-{conversation.encode(errors='replace')[:100].hex()}")


def mark(paths: PalacePaths, variable: str, conversation: str) -> None:
    """Records that a variable was set in a conversation. Creates no palace where there is none."""
    if os.path.isdir(paths.data) and not is_marked(paths, variable, conversation):
        os.makedirs(paths.attendance, mode=0o700, exist_ok=True)
        open(_path(paths, variable, conversation), "w").close()


def unmark(paths: PalacePaths, variable: str, conversation: str) -> None:
    if is_marked(paths, variable, conversation):
        os.unlink(_path(paths, variable, conversation))


def is_marked(paths: PalacePaths, variable: str, conversation: str | None) -> bool:
    return bool(conversation and os.path.exists(_path(paths, variable, conversation)))
