"""The parts of a record that tell of a tool call and its end. The agents' modules build theirs from these.

Their hook events and their transcripts both go through here, and so read alike. No I/O.
"""

from cortexd.agents.claude_tools import NO_CODE
from cortexd.agents.fields import Record, text_in

_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")

DELEGATION: Record = {"tool_name": "Task", "tool_input": {}}
DONE: Record = {"hook_event_name": "PostToolUse"}
REFUSED: Record = {"hook_event_name": "PostToolUseFailure", "is_interrupt": True}
"""The end of a call that was denied, cancelled or not carried out, which is no error of the project's."""


def command(line: object, folder: object = None) -> Record:
    text = text_in(line)
    if text and text_in(folder) not in ("", "."):
        import shlex

        text = f"cd {shlex.quote(text_in(folder))} && {text}"
    return {"tool_name": "Bash", "tool_input": {"command": text}}


def edit(path: object, before: object = "", after: object = "") -> Record:
    return {"tool_name": "Edit", "tool_input": {"file_path": path, "old_string": before, "new_string": after}}


def diff(path: str, text: str) -> Record:
    lines = [line for line in text.split("\n") if not line.startswith(("+++ ", "--- "))]
    before, after = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
    return edit(path.strip(), before, after)


def patch(text: object) -> list[Record]:
    """An edit for each file of a patch in the format of OpenAI's `apply_patch`."""
    files: list[tuple[str, list[str]]] = []
    for line in text_in(text).split("\n"):
        if line.startswith(_PATCH_HEADERS):
            files.append((line.partition(": ")[2], []))
        elif files:
            files[-1][1].append(line)
    return [diff(path, "\n".join(lines)) for path, lines in files]


def failed(output: str) -> Record:
    return {"hook_event_name": "PostToolUseFailure", "error": output}


def exited(code: object, output: str) -> Record:
    """The end of a command. With no code it never counts as passed, and only its output can show a failure."""
    if not isinstance(code, int):
        return {**DONE, "tool_response": {"stdout": output, NO_CODE: True}}
    return failed(f"Exit code {code}\n{output}") if code else {**DONE, "tool_response": {"stdout": output}}


def went_on(task: str) -> Record:
    """The end of a call whose command goes on in the background."""
    return {**DONE, "tool_response": {"backgroundTaskId": task}}


def task_exited(task: str, code: int, output: str) -> Record:
    """A whole call that reads how a background command has ended."""
    response = {"task": {"task_id": task, "status": "failed" if code else "completed"}, "stdout": output}
    return {**DONE, "tool_name": "TaskOutput", "tool_input": {}, "tool_response": response}


def answered(questions: object, answers: dict[str, str]) -> Record:
    """A whole call that has asked the user. Each question has its `options`, and each of those a `label`."""
    response = {"questions": questions, "answers": answers}
    return {**DONE, "tool_name": "AskUserQuestion", "tool_input": {}, "tool_response": response}


def part_id(call: str, number: int) -> str:
    """The id of one file of a patch."""
    return f"{call} {number}" if call and number else call


def ended(calls: list[Record], ending: Record, common: Record) -> list[Record]:
    """A record for each part of a call."""
    name = text_in(common.get("tool_use_id"))
    return [{**common, **call, **ending, "tool_use_id": part_id(name, at)} for at, call in enumerate(calls)]


def number_in(text: str) -> int | None:
    digits = text.strip().removeprefix("-")
    return int(text) if digits.isdecimal() and len(digits) < 12 else None
