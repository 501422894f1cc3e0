"""Reads a shell line: what it runs, whether that changes anything, and whether its exit status can be trusted."""

import os
import re
from typing import NamedTuple

_PIECE = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$\([^()]*\)|\d?>&\d|&>|(?P<joint>&&|\|\||[;|&\n])""", re.DOTALL)
_ASSIGNMENTS = re.compile(r"""(?:\w+=(?:'[^']*'|"[^"]*"|\S*) +)*""")
_LAUNCHER = re.compile(r"(?:(?:sudo|time|command|npx|timeout \S+|\S*python[\d.]* -m|(?:uv|poetry|pdm) run) +)*")
_QUIETING = re.compile(r" *(?:2>&1|[\d&]?> ?/dev/null)")
_TRAILING = re.compile(r"(?:echo|true|cd|popd|ls|printf)\b")
_WRITES = re.compile(r"(?<![=-])>(?!&)|\s-(?:delete|exec)\b|\s--(?:fix|write|in-place)\b|^(?:sed|perl)\b.* -\w*i\b")
_LOOKS = re.compile(
    r"(?:\[|ag|awk|bat|cat|cd|cortex|cut|date|df|diff|du|echo|env|fd|file|find|free|grep|head|hostname|id|jq|ldd|less|ls"
    r"|lsof|man|netstat|nl|nm|od|pgrep|ping|popd|printenv|printf|ps|pushd|pwd|readlink|realpath|rg|sed|sleep|sort|ss|stat"
    r"|tail|test|tree|true|type|uname|uniq|wait|wc|which|whoami|xxd|set|curl(?!.* -[oOXd])"
    r"|pytest|unittest|tox|jest|vitest|mocha|rspec|mypy|pyright|tsc|eslint|flake8|pylint|shellcheck|ruff check"
    r"|(?:python[\d.]*|node|ruby|perl) -[ce]"
    r"|[\w./-]+ (?:run )?(?:blame|check|diff|freeze|grep|info|inspect|lint|list|logs?|ls|ls-files|outdated|ps|rev-parse"
    r"|show|status|test|tree|typecheck|version|vet|view|why)|git (?:branch|remote)(?: -[avr]+)?$"
    r"|.* --(?:version|help))(?: |$)"
)


class ShellLine(NamedTuple):
    steps: list[str]
    """The line's commands in order, each with what it is piped to."""
    main: str
    """The last command that does real work, without its pipes. It identifies two runs of one command."""
    folder: str
    is_proof: bool
    """Whether an exit status of 0 is that of `main`."""

    @property
    def before(self) -> list[str]:
        """The commands that change something before `main` runs."""
        at = max((at for at, step in enumerate(self.steps) if _bare(step) == self.main), default=0)
        settings = _ASSIGNMENTS.match(self.steps[at]) if self.steps else None
        exported = [f"export {settings[0].strip()}"] if settings and settings[0] else []
        return [*filter(changes_something, self.steps[:at]), *exported]


def _split(line: str, joints: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Splits a line at `joints`. Returns the parts, and the joint after each."""
    parts, found, start = [], [], 0
    for piece in _PIECE.finditer(line):
        if piece["joint"] in joints:
            parts.append(line[start : piece.start()].strip())
            found.append(piece["joint"])
            start = piece.end()
    return [*parts, line[start:].strip()], [*found, ""]


def without_launcher(step: str) -> str:
    for prefix in (_ASSIGNMENTS, _LAUNCHER):
        step = step[found.end() :] if (found := prefix.match(step)) else step
    return step


def _bare(step: str) -> str:
    """A command without variables in front, and without the pipes that only trim its output."""
    parts = _split(step, ("|",))[0]
    while len(parts) > 1 and re.match(r"(?:head|tail|grep|tee|cat|less|wc|sort)\b", parts[-1]):
        parts.pop()
    command = " ".join(_QUIETING.sub("", " | ".join(parts)).split())
    return command[found.end() :] if (found := _ASSIGNMENTS.match(command)) else command


def without_strings(step: str) -> str:
    return re.sub(r"""'[^']*'|"[^"]*\"""", "''", step)


def simple_commands(line: str) -> list[str]:
    """Each command of a line and of its pipes, without what only silences it."""
    parts = _split(line.replace("\\\n", " "), ("&&", "||", ";", "&", "\n", "|"))[0]
    return [command for part in parts if (command := _QUIETING.sub("", part).strip("(){} "))]


def changes_something(step: str) -> bool:
    parts = [without_launcher(_QUIETING.sub("", part)) for part in _split(step, ("|",))[0]]
    return any(part and (_WRITES.search(part) or not _LOOKS.match(part)) for part in map(without_strings, parts))


def read(line: str, folder: str) -> ShellLine:
    if "<<" in line:  # the text of a here-document is no commands
        return ShellLine([line.strip()], " ".join(line.split()), folder, True)
    parts, joints = _split(line.replace("\\\n", " ").strip(), ("&&", "||", ";", "&", "\n"))
    steps = [part for part in parts if part] or [""]
    at = max((at for at, part in enumerate(parts) if part and not _TRAILING.match(part)), default=0)
    for part in parts[:at]:
        if part.startswith("cd "):
            folder = os.path.normpath(os.path.join(folder, part[3:].strip(" '\"")))
    main = _bare(parts[at])
    is_trimmed = len(_split(parts[at], ("|",))[0]) > len(_split(main, ("|",))[0]) and "pipefail" not in line
    later = zip(joints[at:], parts[at + 1 :], strict=False)
    is_hidden = joints[at] == "&" or any(joint != "&&" for joint, part in later if part)
    return ShellLine(steps, main, folder, not (is_trimmed or is_hidden))


def significant_words(text: str) -> list[str]:
    """A command's words without flags and launchers. The last one is what it acts on."""
    words = (word.strip(".") for word in re.findall(r"(?<![\w-])[\w./@][\w./@+=-]*", _QUIETING.sub("", text).lower()))
    return [word for word in words if word and word not in ("sudo", "run", "python", "python3")]
