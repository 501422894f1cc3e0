"""Takes out of a step what must not get into a fix: private lines, and work in another project."""

import os
from functools import cache

from cortexd.agents.event import ToolAction, ToolStep
from cortexd.common import remote_paths
from cortexd.common.masking.edits import may_quote
from cortexd.common.paths import is_within
from cortexd.evolution.cures.causes import EDITS_IN_PLACE
from cortexd.mining import projects
from cortexd.text.shell.runs import pipelines

_MAX_FILES = 10


class StepFilter:
    """Filters steps. It caches what it finds on disk, so use one for each batch."""

    def __init__(self) -> None:
        self._checkout_of = cache(projects.checkout_of)

    def root_of(self, folder: str) -> str | None:
        return self._checkout_of(folder)

    def passed(self, step: ToolStep, folder: str, *, may_be_a_fix: bool) -> ToolStep:
        if step.action is None or step.action == ToolAction() or step.action.is_tool:
            return step
        action = step.action
        if action.command:
            ran_in = next((one.folder for one in reversed(pipelines(action.command, folder))), folder)
            is_hidden = self._is_astray(ran_in, folder) or _edits_a_private_file(action.command, ran_in)
            return step._replace(action=ToolAction()) if is_hidden else step
        if self._is_astray(os.path.dirname(os.path.normpath(os.path.join(folder, action.file))), folder):
            return step._replace(action=ToolAction())
        is_quoted = may_be_a_fix and (not remote_paths.is_local() or may_quote(action.file, action.after, folder))
        return step if is_quoted else step._replace(action=ToolAction(file=action.file))

    def _is_astray(self, path: str, folder: str) -> bool:
        if is_within(path, folder) or "\0" in path:
            return False
        theirs, ours = self._checkout_of(path), self._checkout_of(folder)
        if theirs is None or (ours and is_within(theirs, ours)):
            return False
        return projects.project_of(theirs) != projects.project_of(folder)


def _edits_a_private_file(line: str, folder: str) -> bool:
    if not (remote_paths.is_local() and EDITS_IN_PLACE.search(line)):
        return False
    return not all(may_quote(word.strip("'\""), "", folder) for word in line.split()[-_MAX_FILES:])
