"""Picks the lines that say what went wrong out of all that a command printed.

Stack frames, quoted source, passing tests, advice, and whatever only reports that something failed are left out.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cortexd.common.cleaning import clean
from cortexd.evolution.signatures.messages import LOCATION, parse
from cortexd.transcripts.steps import END_CHARS, LINE_CHARS, both_ends

MAX_MESSAGES = 12
_PASTED_LINES = 2

_TERMINAL = re.compile(r"\x1b(?:\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|\[[0-9;?]{0,30}[A-Za-z]|\(B)")
_DECORATION = re.compile(
    r"^(?:[\w.-]{1,40}-\d+ +\| |#\d+ \d+\.\d+ |\[?\d{4}-\d\d-\d\d[T ][\d:.,]{5,18}Z?\]? |\[?\d\d:\d\d:\d\d[.,\d]*\]? "
    r"|# ?|[ℹ✖✗×❌●] )+"
)
_FRAME = re.compile(
    r'\s*(?:File ".*", line \d|at .*(?::\d+|\))(?: \{)?$|from \S+:\d+|\S+:\d+:? in \S+$|(?:<.*>|\S+):\d+: \w*$'
    r"|In file included|\d+: (?:0x|\S+::)|goroutine \d|-->)|.*: [Ii]n (?:\w+ )?(?:function|method|instantiation"
    r"|constructor)\b"
)
_EXCERPT = re.compile(r"\s*(?:\d*\s*[|│]|> |[-+] |LINE \d+:)")
_CARETS = re.compile(r"\s*(?:\d*\s*\|)?[\s|_~-]*\^[\^~-]*(?: +(?P<label>\S.*))?$")
_PASSING = re.compile(r"\s*(?:ok\b|[✔✓√]|(?:--- )?PASS)|.*(?:\.\.\. ?(?:ok|skipped)\b| PASSED\b)")
_TEST_TITLE = re.compile(
    r"\s*(?:not ok \d|Subtest:|=== RUN|--- FAIL|[_=!]{3,} |(?:FAIL(?:ED)?|ERROR):? \S+(?: \(\S+\))?$)"
)
_TEST_SUMMARY = re.compile(r"(?:FAILED|ERROR) \S+ - ")
_ASIDE = re.compile(
    r"(?:^|: |\] |= )\s*(?:hint|note|help|info|debug|notice|tip|usage)\b[:\]]|^\W*(?:INFO|DEBUG)\b"
    r"|\b(?:for more (?:info|detail)|(?:more|further) information|to see |log of this|re-?run |did you mean this"
    r"|see (?:https?:|also|the ))|^\W*(?:try|use|run|see) ",
    re.IGNORECASE,
)
_WARNING = re.compile(r"(?:^|: |\[)\s*(?:npm )?\w*warn(?:ing)?\b", re.IGNORECASE)
_LABEL = (
    r"(?:[\w$]+(?:\.|::))*\w*(?:Error|Exception)\b(?: \[\w+\])?(?::|\)?$)|(?i:error|fatal|panic)\b(?:\[\w+\]| \w+\d)?:"
)
_CAUSE = re.compile(r"\s*(?:Caused by|\[cause\]):\s*", re.IGNORECASE)
_STARTS_WITH_LABEL = re.compile(rf"\s*(?:{_LABEL}|{LOCATION}:? +\S|\d+:\d+ +error )")
_TELLS = re.compile(
    rf"{_LABEL}|^E  |^[A-Z]{{1,4}}\d{{3,5}}\b|\*\*\* |^[\w./+-]+: (?:(?![a-z]+ing )[^:]+: |\(\d+\) )\S"
    rf"|(?:^|: ){LOCATION}(?::in)?:? +\S"
    r"|(?i:(?<![\w./-])(?:errors?|err!|fatal|panic(?:ked)?|exception|fail(?:ed|ure|s)?|can(?:not|'t)|could(?: not|n't)"
    r"|unable|not|no such|(?:does|did|is)n't|denied|refused|rejected|invalid|illegal|unknown|undefined|unexpected"
    r"|un(?:recogni[sz]|support|match|terminat|clos)ed|missing|wrong|bad|conflict|timed out|fault|killed|already"
    r"|requires|must|too many"
    r"|out of)(?![\w/-]|\.\w))"
)
_CODE = re.compile(r"\s*(?:raise|throw|except|catch|return|def|if|assert|self =|\w+ = |\w+: ['\"]\w+['\"],?$)\W")
_LOGGED = re.compile(r"(?:ERROR|CRITICAL)(?::[\w.]+:| +[\w.]+:\w+\.\w+:\d+ | +\[[\w.-]+\] )")
_QUOTED_ERROR = re.compile(r"[\"'](\w*(?:Error|Exception): [^\"]{10,})\"")


@dataclass(frozen=True)
class ErrorReport:
    """The error messages in a failed command's output."""

    lines: tuple[str, ...]
    site: str = ""
    """The line of source that failed, if the output shows it."""
    echoes: frozenset[str] = frozenset()
    """Words of the command and of quoted source. In a message they are names, and not its wording."""
    files: frozenset[str] = frozenset()
    is_vague: bool = False
    """Whether no line told what went wrong, so that `lines` are just the last ones."""
    is_pasted: bool = False
    """Whether the output is so short that someone may have left lines out."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def report_of(output: str, command: str = "") -> ErrorReport:
    text = both_ends(clean(_TERMINAL.sub("", output)))
    lines = [_DECORATION.sub("", line[:LINE_CHARS].rstrip().removesuffix(" |-")) for line in text.split("\n")]
    lines = [line for line in lines if line.strip()]
    source = _quoted_source(lines)
    found = _messages(lines, source, warnings=False) or _messages(lines, source, warnings=True)
    last = [" ".join(line.split()) for line in lines[-3:]]
    first_at = next(iter(found.values()), 0)
    above = [lines[at] for at in range(max(0, first_at - 3), first_at) if at in source]
    quoted = "\n".join([command[:END_CHARS], *(lines[at] for at in sorted(source))])
    return ErrorReport(
        lines=tuple(found)[:MAX_MESSAGES] or tuple(last),
        site=above[-1].strip(" >") if above else "",
        echoes=frozenset(re.findall(r"\w+", quoted.lower())),
        files=frozenset(re.findall(r"(?<![\w.-])([\w.-]{1,80}\.[A-Za-z]{1,5})(?:[:(]\d|\", line| line \d)", text)),
        is_vague=not found,
        is_pasted=len(lines) <= _PASTED_LINES,
    )


def _quoted_source(lines: list[str]) -> set[int]:
    quoted = set()
    for at, line in enumerate(lines):
        if _CARETS.match(line) or _STARTS_WITH_LABEL.match(line) or _CAUSE.match(line):
            continue
        is_underlined = at + 1 < len(lines) and _CARETS.match(lines[at + 1]) and not _FRAME.match(line)
        is_in_frame = at and line.startswith("  ") and _FRAME.match(lines[at - 1]) and not _FRAME.match(line)
        if is_underlined or is_in_frame or _EXCERPT.match(line):
            quoted.add(at)
    return quoted


def _messages(lines: list[str], source: set[int], *, warnings: bool) -> dict[str, int]:
    """The distinct error messages, each with its line number."""
    found: dict[object, tuple[str, int]] = {}
    taken: set[int] = set()
    for at, line in enumerate(lines):
        if at in source or at in taken or not _tells_of_an_error(line, warnings=warnings):
            continue
        message = _without_wrapping(line)
        if line.endswith((";", ",")) and at + 1 < len(lines) and at + 1 not in source and lines[at + 1][0].isalpha():
            message = f"{message} {lines[at + 1]}"  # it was wrapped to the terminal's width
            taken.add(at + 1)
        elif line.endswith(":") or not parse(message).has_values:
            detail_at, detail = next(_details(lines, at, source), (at, ""))
            message = f"{message.rstrip(':')}: {detail}".strip(": ") if detail else message
            taken.add(detail_at)
        parsed = parse(message[:LINE_CHARS])
        if parsed.is_informative and not (parsed.is_cut and found):
            if _CAUSE.match(line) and found:  # what wraps it says less
                found.popitem()
            found.setdefault(parsed.tokens, (message[:LINE_CHARS], at))
        if len(found) > MAX_MESSAGES:
            break
    # A program that died of an error may well have logged others on its way.
    return {text: at for text, at in found.values() if not _LOGGED.match(text)} or dict(found.values())


def _tells_of_an_error(line: str, *, warnings: bool) -> bool:
    if _CAUSE.match(line):
        return True
    if not (_TELLS.search(line) or _WARNING.search(line)):
        return False
    if any(shape.match(line) for shape in (_FRAME, _CARETS, _PASSING, _TEST_TITLE, _CODE)):
        return False
    aside, warning, label = _ASIDE.search(line), _WARNING.search(line), re.search(_LABEL, line)
    if any(other and not (label and label.start() < other.start()) for other in (aside, not warnings and warning)):
        return False
    return not line.startswith(("   ", "\t")) or bool(_STARTS_WITH_LABEL.match(line))


def _without_wrapping(line: str) -> str:
    """The error itself, without what a test runner or a "Caused by" puts around it."""
    if quoted := _QUOTED_ERROR.search(line):
        return quoted[1]
    for wrapping in (_CAUSE, _TEST_SUMMARY):
        line = line[found.end() :] if (found := wrapping.match(line)) else line
    return " ".join(line.removeprefix("E  ").split())


def _details(lines: list[str], head: int, source: set[int]) -> Iterator[tuple[int, str]]:
    """What a message goes on to say: the label at its carets, or an indented line, or after a colon the next one."""
    if lines[head].endswith(":") and head + 1 < len(lines) and head + 1 not in source:
        following = lines[head + 1]
        if not (_FRAME.match(following) or re.search(LOCATION, following)):
            yield head + 1, " ".join(following.split())
    for at in range(head + 1, min(head + 9, len(lines))):
        line = lines[at]
        if carets := _CARETS.match(line):
            if carets["label"] and not _ASIDE.search(carets["label"]):
                yield at, carets["label"]
        elif at not in source and not _FRAME.match(line):
            if re.match(r"(?:\[ERROR\])?\s+[a-z ]{3,20}: +\w+ \S", line) and not _ASIDE.search(line):
                yield at, " ".join(line.removeprefix("[ERROR]").split())
            return
