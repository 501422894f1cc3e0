"""What an agent did, from the tool calls in its transcript. No I/O."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from cortexd.evolution.signatures.episodes import Action
from cortexd.transcripts.turns import Record, record_in, records_in, text_in

_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


def claude_action(block: Record) -> Action | None:
    """None for a tool that only looks."""
    name, given = block.get("name"), record_in(block.get("input"))
    if name == "Bash":
        return Action(command) if (command := text_in(given.get("command"))) else None
    if name in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
        edits = records_in(given.get("edits")) or [given]
        before, after = ("\n".join(text_in(edit.get(side)) for edit in edits) for side in ("old_string", "new_string"))
        return Action("", text_in(given.get("file_path") or given.get("notebook_path")), before, after)
    return Action() if name in ("Task", "Agent") else None


def codex_actions(item: Record) -> Iterator[Action]:
    given = item
    with suppress(ValueError, RecursionError):
        given = record_in(json.loads(item["arguments"])) if isinstance(item.get("arguments"), str) else item
    command = _shell_line(given.get("command") or given.get("cmd"))
    patch = text_in(given.get("input")) or command
    if "*** Begin Patch" in patch:
        _, *pieces = _PATCHED_FILE.split(patch)
        yield from map(_edit, pieces[::2], pieces[1::2])
    elif command:
        folder = text_in(given.get("workdir") or given.get("cwd")).removeprefix("file://")
        yield Action(f"cd {shlex.quote(folder)} && {command}" if folder else command)
    else:
        listed = {text_in(change.get("path")): change for change in records_in(given.get("changes"))}
        for path, change in (listed or record_in(given.get("changes"))).items():
            yield _edit(path, text_in(record_in(change).get("unified_diff") or record_in(change).get("diff")))


def _shell_line(command: object) -> str:
    words = [text_in(word) for word in command] if isinstance(command, list) else []
    is_shell = len(words) == 3 and words[1] in ("-c", "-lc")
    return words[2] if is_shell else shlex.join(words) or text_in(command)


def _edit(path: str, diff: str) -> Action:
    lines = [line for line in diff.split("\n") if not line.startswith(("+++ ", "--- "))]
    before, after = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
    return Action("", path.strip(), before, after)
