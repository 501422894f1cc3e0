"""Turns a command's output into plain lines: masked, and without colours, times and the prefixes of task runners."""

from collections import Counter
from functools import lru_cache

from cortexd.common.cleaning import clean
from cortexd.common.lazy_regex import regex
from cortexd.transcripts.steps import LINE_CHARS, both_ends

PASSING = regex(r"\s*(?:ok\b|[✔✓√]|(?:--- )?PASS|\((?:pass|skip)\))|.*(?:\.\.\. ?(?:ok|skipped|Passed)\b| PASSED\b)")
"""Matches the line of a test that passed. Its name may well speak of errors."""

_TERMINAL = regex(r"\x1b(?:\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|\[[0-9;?]{0,30}[A-Za-z]|\(B)")
_DECORATION = regex(
    r"^(?:[\w.-]{1,40}-\d+ +\| |#\d+ \d+\.\d+ |\[?\d{4}-\d\d-\d\d[T ][\d:.,]{5,18}Z?\]? |\[?\d\d:\d\d:\d\d[.,\d]*\]? "
    r"|# ?|│(?: |$)|[ℹ✖✗×❌●] )+"
)
_TASK = regex(r"(?:\[[a-z][\w:/@.-]*\]|[a-z@][\w@/-]*[: ][a-z][\w:-]*:)(?: |$)")
_SEVERITY = regex(r"error|fatal|warn|panic|info|debug|note|hint")


@lru_cache(maxsize=4)
def plain_lines(output: str) -> list[str]:
    lines = [line[:LINE_CHARS].rstrip() for line in both_ends(clean(_TERMINAL.sub("", output))).split("\n")]
    prefixes = [found[0].strip() if (found := _TASK.match(line)) else "" for line in lines]
    # A prefix is a task's if it is in brackets, or stands before several lines.
    tasks = {prefix for prefix, count in Counter(prefixes).items() if count > 1 or prefix.startswith("[")}
    tasks = {prefix for prefix in tasks if not _SEVERITY.search(prefix)}
    bare = (line[len(own) + 1 :] if own and own in tasks else line for line, own in zip(lines, prefixes, strict=True))
    return [plain for line in bare if (plain := _DECORATION.sub("", line.removesuffix(" |-"))).strip()]
