"""Picks the lines that say what went wrong out of all that a command printed.

Stack frames, quoted source, passing tests, advice, and whatever only reports that something failed are left out.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from cortexd.common.lazy_regex import regex
from cortexd.evolution.signatures.lines import PASSING, plain_lines
from cortexd.evolution.signatures.messages import LOCATION, parse
from cortexd.transcripts.steps import END_CHARS, LINE_CHARS

MAX_MESSAGES = 12
_MAX_READ = 60
_PASTED_LINES = 2

_FRAME = regex(
    r'\s*(?:File ".*", line \d|at .*(?::\d+|\))(?: \{)?$|from \S+:\d+|\S+:\d+:? in \S+$|(?:<.*>|\S+):\d+: \w*$'
    r"|In file included|\d+: (?:0x|\S+::)|goroutine \d|-->)|.*: [Ii]n (?:\w+ )?(?:function|method|instantiation"
    r"|constructor)\b"
)
_EXCERPT = regex(r"(?:E )?\s*(?:[\d ]*[|│]|> |[-+] (?![a-z ]+$)|LINE \d+:)")
_CARETS = regex(r"\s*(?:\d*\s*\|)?[\s|_~-]*\^[\^~-]*(?: +(?P<label>\S.*))?$")
_TEST_TITLE = regex(
    r"\s*(?:not ok \d|Subtest:|=== RUN|--- FAIL|\(fail\) |[_=!]{3,} |(?:FAIL(?:ED)?|ERROR):? \S+(?: \(\S+\))?$)"
)
_TEST_SUMMARY = regex(r"(?:FAILED|ERROR) \S+ - ")
_ASIDE = regex(
    r"(?:^|: |\] |= )\s*(?:hint|note|help|info|debug|notice|tip|usage)\b[:\]]|^\W*(?:INFO|DEBUG)\b"
    r"|\b(?:for more (?:info|detail)|(?:more|further) information|to see |log of this|re-?run |did you mean this"
    r"|see (?:https?:|also|the ))|^\W*(?:try|use|run|see) |^\s*(?-i:i [A-Z])",
    re.IGNORECASE,
)
_WARNING = regex(r"(?:^|: |\[)\s*(?:npm )?\w*warn(?:ing)?\b", re.IGNORECASE)
_LABEL = (
    r"(?:[\w$]+(?:\.|::))*\w*(?:Error|Exception)\b(?: \[\w+\])?(?::|\)?$)|(?i:error|fatal|panic)\b(?:\[\w+\]| \w+\d)?:"
    r"|(?:[a-z_]+\.)+[A-Z]\w+: "
)
_CAUSE = regex(r"\s*(?:Caused by|\[cause\]):\s*", re.IGNORECASE)
_MARKED = r"\s*(?:[×✖✘⚠!] [A-Z].*[.:]$|\d+:\d+ +error )"
_STARTS_WITH_LABEL = regex(rf"\s*(?:{_LABEL}|{LOCATION}:? +\S)|{_MARKED}")
_TELLS = regex(
    rf"{_LABEL}|^{_MARKED}|^E  |^[A-Z]{{1,4}}\d{{3,5}}\b|(?<!\*)\*\*\* "
    r"|^[\w./+-]+: (?:(?![a-z]+ing )[^:]+: |\(\d+\) )\S"
    rf"|(?:^|: ){LOCATION}(?::in)?:? +\S"
    r"|(?i:(?<![\w./-])(?:errors?|err!|fatal|panic(?:ked)?|exception|fail(?:ed|ure|s)?|can(?:not|'t)|could(?: not|n't)"
    r"|unable|not|no such|(?:does|did|is)n't|denied|refused|rejected|invalid|illegal|unknown|undefined|unexpected"
    r"|un(?:recogni[sz]|support|match|terminat|clos)ed|missing|wrong|bad|conflict|timed out|fault|killed|already"
    r"|requires|must|too many|would|were modified|diff in|style issues"
    r"|out of)(?![\w/-]|\.\w))"
)
_HINTS_AT_AN_ERROR = regex(
    r"(?i)(?<![\w./-])(?:incorrect|insufficient|exceed(?:s|ed)|mismatch\w*|expected|forbidden|unauthori[sz]ed|empty|no"
    r"|ignored|corrupt\w*|malformed|ambiguous|duplicate|unused|unreachable|overflow|expired|too|only|never|should)(?![\w/-])"
)
_ABOUT_A_STATUS = regex(r"(?i)return_?code|exit[ _]?(?:code|status)|\.success\(")
_PLACE = regex(r"(?<![\w./-])([\w./@+-]{1,200}\.[A-Za-z]{1,5})(?:[:(]\d|\", line| (?:on )?line \d)")
_QUOTED_ERROR = regex(r"[\"'](\w*(?:Error|Exception): [^\"]{10,})\"")


class _Depth(Enum):
    """How far to look. Each is tried only if those before it find nothing."""

    ERRORS = auto()
    INDENTED = auto()
    WARNINGS = auto()
    HINTS = auto()


@dataclass(frozen=True)
class ErrorReport:
    """The error messages in a failed command's output."""

    lines: tuple[str, ...]
    site: str = ""
    """The line of source that failed, if the output shows it."""
    echoes: frozenset[str] = frozenset()
    """Words of the command and of quoted source. In a message they are names, and not its wording."""
    file: str = ""
    """The file that the first message is about, if the output names one."""
    is_vague: bool = False
    """Whether no line told what went wrong, so that `lines` are just the last ones."""
    is_faint: bool = False
    """Whether its lines are warnings or only hint at an error, so that a passing run might print them."""
    is_pasted: bool = False
    """Whether the output is so short that someone may have left lines out."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def without(self, is_routine: Callable[[str], bool]) -> "ErrorReport":
        """The report without the lines that identify nothing. If it has no others, it is vague."""
        left = tuple(line for line in self.lines if not is_routine(line))
        return replace(self, lines=left) if left else replace(self, is_vague=True)


def report_of(output: str, command: str = "", is_routine: Callable[[str], bool] = lambda _: False) -> ErrorReport:
    """`is_routine` tells the messages that the project's passing runs print too."""
    lines = plain_lines(output)
    source = _quoted_source(lines)
    tries = ((depth, _messages(lines, source, is_routine, depth)) for depth in _Depth)
    depth, found = next((one for one in tries if one[1]), (_Depth.HINTS, dict[str, int]()))
    last = [" ".join(line.split()) for line in lines[-3:]]
    first_at = next(iter(found.values()), 0)
    quoted = "\n".join([command[:END_CHARS], *(lines[at] for at in sorted(source))])
    return ErrorReport(
        lines=tuple(found)[:MAX_MESSAGES] or tuple(last),
        site=_site_of(first_at, lines, source),
        echoes=frozenset(re.findall(r"\w+", quoted.lower())),
        file=_file_near(first_at, lines),
        is_vague=not found,
        is_faint=depth in (_Depth.WARNINGS, _Depth.HINTS),
        is_pasted=len(lines) <= _PASTED_LINES,
    )


def alarming_lines(output: str) -> list[str]:
    """All that would count as a message, had the command failed."""
    lines = plain_lines(output)
    return list(_all_messages(lines, _quoted_source(lines), lambda _: False, _Depth.HINTS))


def is_labelled(message: str) -> bool:
    """Whether a message calls itself an error, or begins with a place in the source."""
    return bool(_STARTS_WITH_LABEL.match(message) or re.search(_LABEL, message))


def _site_of(message_at: int, lines: list[str], source: set[int]) -> str:
    above = [lines[at] for at in range(max(0, message_at - 3), message_at) if at in source]
    return above[-1].strip(" >") if above else ""


def _file_near(message_at: int, lines: list[str]) -> str:
    nearby = sorted(range(max(0, message_at - 6), min(len(lines), message_at + 7)), key=lambda at: abs(at - message_at))
    return next((found[1] for at in nearby if (found := _PLACE.search(lines[at]))), "")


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


def _messages(lines: list[str], source: set[int], is_routine: Callable[[str], bool], depth: _Depth) -> dict[str, int]:
    """The messages that say most. A program's caller reports only its exit status."""
    found = _all_messages(lines, source, is_routine, depth)

    def is_secondary(text: str, at: int) -> bool:
        about = f"{text} {_site_of(at, lines, source)}" if parse(text).is_an_assertion else text
        return bool(_ABOUT_A_STATUS.search(about))

    primary = {text: at for text, at in found.items() if not is_secondary(text, at)}
    return primary or {text: at for text, at in found.items() if not parse(text).is_an_assertion}


def _all_messages(
    lines: list[str], source: set[int], is_routine: Callable[[str], bool], depth: _Depth
) -> dict[str, int]:
    """The distinct error messages, each with its line number."""
    found: dict[object, tuple[str, int]] = {}
    taken: set[int] = set()
    for at, line in enumerate(lines):
        if at in source or at in taken or not _tells_of_an_error(line, depth):
            continue
        message = _without_wrapping(line)
        if line.endswith((";", ",")) and at + 1 < len(lines) and at + 1 not in source and lines[at + 1][0].isalpha():
            message = f"{message} {lines[at + 1]}"  # it was wrapped to the terminal's width
            taken.add(at + 1)
        elif line.endswith(":") or not parse(message).has_values:
            detail_at, detail = next(_details(lines, at, source), (at, ""))
            message = f"{message.rstrip(':')}: {detail}".strip(": ") if detail else message
            taken.add(detail_at)
        if _CAUSE.match(line) and found and parse(message[:LINE_CHARS]).is_informative:
            wrapper = found.popitem()[1][0]  # it says less, but may alone name the thing
            lacks_a_name = parse(message).is_about_something_missing and not parse(message).has_values
            message = f"{wrapper}: {message}" if lacks_a_name else message
        parsed = parse(message[:LINE_CHARS])
        if parsed.is_informative and not (parsed.is_cut and found) and not is_routine(parsed.text):
            found.setdefault(parsed.tokens, (parsed.text, at))
        if len(found) > _MAX_READ:
            break
    return dict(found.values())


def _tells_of_an_error(line: str, depth: _Depth) -> bool:
    if _CAUSE.match(line) or (depth is _Depth.HINTS and (carets := _CARETS.match(line)) and carets["label"]):
        return True
    if not (
        _TELLS.search(line) or _WARNING.search(line) or (depth is _Depth.HINTS and _HINTS_AT_AN_ERROR.search(line))
    ):
        return False
    if any(shape.match(line) for shape in (_FRAME, _CARETS, PASSING, _TEST_TITLE)):
        return False
    aside, warning, label = _ASIDE.search(line), _WARNING.search(line), re.search(_LABEL, line)
    if aside and aside[0][:1].isalpha() and ". " in line[: aside.start()]:  # advice after a sentence of its own
        aside = None
    if any(
        other and not (label and label.start() < other.start())
        for other in (aside, depth in (_Depth.ERRORS, _Depth.INDENTED) and warning)
    ):
        return False
    return depth is not _Depth.ERRORS or not line.startswith(("   ", "\t")) or bool(_STARTS_WITH_LABEL.match(line))


def _without_wrapping(line: str) -> str:
    """The error itself, without what a test runner or a "Caused by" puts around it."""
    if quoted := _QUOTED_ERROR.search(line):
        return quoted[1]
    for wrapping in (_CAUSE, _TEST_SUMMARY):
        line = line[found.end() :] if (found := wrapping.match(line)) else line
    if (carets := _CARETS.match(line)) and carets["label"]:
        return carets["label"]
    return " ".join(line.removeprefix("E  ").lstrip(" ×✖✘⚠").split())


def _details(lines: list[str], head: int, source: set[int]) -> Iterator[tuple[int, str]]:
    """What a message goes on to say: the label at its carets, or an indented line, or after a colon the next one."""
    if lines[head].endswith(":") and head + 1 < len(lines) and head + 1 not in source:
        following = lines[head + 1]
        is_source = lines[head][-2:-1].isdigit() and re.match(r" |\d+\b", following)  # indented or numbered
        if not (is_source or _FRAME.match(following) or re.search(LOCATION, following) or _ASIDE.search(following)):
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
