"""Tells a headless run by the command line of the agent that runs the hook, for agents that say so in no other way."""

import os

_GENERATIONS = 3
"""A shell or two may stand between the agent and its hook."""


def _process(pid: int) -> tuple[int, list[str]]:
    """A process's parent and arguments."""
    if os.path.isdir("/proc/self"):
        with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as line:
            return int(stat.read().rpartition(b")")[2].split()[1]), os.fsdecode(line.read()).split("\0")
    import subprocess

    listed = subprocess.run(["/bin/ps", "-ww", "-o", "ppid=,args=", "-p", str(pid)], capture_output=True).stdout
    parent, *arguments = os.fsdecode(listed).split()
    return int(parent), arguments


def entrypoint(program: str, headless_options: tuple[str, ...]) -> str:
    """A headless entry point if the nearest `program` above this process has one of these options, or else none."""
    pid = os.getppid()
    try:
        for _ in range(_GENERATIONS):
            pid, arguments = _process(pid)
            # The program is the first word, or the first after an interpreter and its options.
            words = [word for word in arguments if not word.startswith("-")][:2]
            if "-c" not in arguments[1:2] and any(os.path.basename(word).startswith(program) for word in words):
                return "exec" if any(word.partition("=")[0] in headless_options for word in arguments) else ""
    except (OSError, ValueError, IndexError):
        pass
    return ""
