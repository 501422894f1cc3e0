"""Groups a line's commands into pipelines, each with its folder, and tells whose exit status the line's is."""

import os
from dataclasses import dataclass, replace

from cortexd.text.shell.effects import does_work, effect_of
from cortexd.text.shell.syntax import SimpleCommand, parse
from cortexd.text.shell.wrappers import SHELLS


@dataclass(frozen=True)
class Pipeline:
    stages: tuple[SimpleCommand, ...]
    folder: str
    decides_status: bool = True
    """Whether an exit status of 0 for the whole line shows that `head` passed."""

    @property
    def head(self) -> SimpleCommand:
        """The stage that does the work. The others feed it, or trim its output."""
        return next((one for one in self.stages if does_work(effect_of(one))), self.stages[0])

    @property
    def filters(self) -> tuple[SimpleCommand, ...]:
        return self.stages[self.stages.index(self.head) + 1 :]


def _after_cd(folder: str, command: SimpleCommand, top: str) -> str:
    """Agents report the folder that a line ended in, so one that already ends in the target is not entered twice."""
    target = os.path.normpath(command.texts[-1]) if len(command.words) > 1 else "~"
    is_there = not os.path.isabs(target) and folder.removeprefix(top).endswith(f"/{target}")
    return folder if is_there else os.path.normpath(os.path.join(folder, target))


def _top_level(line: str) -> list[SimpleCommand]:
    commands = [command for command in parse(line).commands if not command.is_nested]
    is_wrapped = len(commands) == 1 and commands[0].program in SHELLS and commands[0].texts[1:-1] in (["-c"], ["-lc"])
    return _top_level(commands[0].texts[-1]) if is_wrapped else commands


def pipelines(line: str, folder: str, top: str = "") -> list[Pipeline]:
    """`top` is the project's top folder, where the line is taken to have begun or below."""
    found, stages = list[Pipeline](), list[SimpleCommand]()
    for command in _top_level(line):
        stages.append(command)
        if command.joint != "|":
            found.append(Pipeline(tuple(stages), folder))
            folder = _after_cd(folder, command, top) if command.program in ("cd", "pushd") else folder
            stages = []
    settings = [one.head.texts for one in found if one.head.program == "set"]
    has_pipefail, is_last_word = any("pipefail" in texts for texts in settings), True
    for at in reversed(range(len(found))):
        one = found[at]
        is_last_word &= one.stages[-1].joint == "&&" or (at == len(found) - 1 and one.stages[-1].joint == ";")
        is_skipped = one.head.is_in_block or (at > 0 and found[at - 1].stages[-1].joint == "||")
        found[at] = replace(one, decides_status=is_last_word and not is_skipped and (has_pipefail or not one.filters))
    return found
