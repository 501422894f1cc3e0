"""Finds the project of the notes that Claude Code keeps for itself, in projects/NAME/memory beside its transcripts."""

import glob
import os
import re
from contextlib import suppress

from cortexd.formats import files
from cortexd.mining import projects
from cortexd.text.outline import SkipFileError

_NOTES = re.compile(r"(?P<folder>.*/projects/(?P<name>(?:[A-Za-z]-)?-[\w-]*))/memory(?:/|$)")
_FOLDER_IN_A_RECORD = re.compile(rb'"cwd": ?"(/[^"\\]{1,4000})"')
_TRANSCRIPTS_READ = 5
_BYTES_READ = 2**18


def project_of(folder: str) -> str | None:
    """None for any other folder. Notes whose project is gone are a project of their own."""
    if not (found := _NOTES.match(folder)):
        return None
    its_folder = _by_transcripts(found["folder"], found["name"]) or _on_disk("/", found["name"])
    return projects.project_of(os.path.realpath(its_folder)) if its_folder else found["folder"]


def _name_of(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _by_transcripts(folder: str, name: str) -> str | None:
    for path in sorted(glob.glob(os.path.join(glob.escape(folder), "*.jsonl")))[:_TRANSCRIPTS_READ]:
        with suppress(OSError, SkipFileError), files.opened(path) as file:
            named = [os.fsdecode(cwd) for cwd in _FOLDER_IN_A_RECORD.findall(file.read(_BYTES_READ))]
            if match := next((cwd for cwd in named if _name_of(cwd) == _name_of(name)), None):
                return match
    return None


def _on_disk(folder: str, name: str) -> str | None:
    """The name has lost the difference between a slash and a dash, so each way to read it is tried."""
    if _name_of(folder) == _name_of(name):
        return folder
    with suppress(OSError):
        paths = (os.path.join(folder, entry) for entry in sorted(os.listdir(folder)))
        leading = (path for path in paths if f"{_name_of(name)}-".startswith(f"{_name_of(path)}-"))
        return next(filter(None, (_on_disk(path, name) for path in leading if os.path.isdir(path))), None)
    return None
