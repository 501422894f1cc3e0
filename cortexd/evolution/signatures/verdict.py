"""Tells from its output whether a command failed, for when a pipe hides its exit status."""

from collections.abc import Callable

from cortexd.common.lazy_regex import regex
from cortexd.evolution.signatures.lines import PASSING, plain_lines
from cortexd.evolution.signatures.missing import missing_in
from cortexd.evolution.signatures.output import is_labelled, report_of
from cortexd.wire import Outcome

_LAST_LINES = 12
_FAILED = regex(
    r"(?i:(?<![\w.:])[1-9]\d* (?:\w+ )?(?:fail(?:ed|ing|ures?)?|errors?)\b(?! ?:)"
    r"|\b(?:failures|errors|failed)[:=] ?[1-9]"
    r"|\bexit(?:ed)?(?: with)? (?:code|status):? [1-9]|\b(?:build|task|run|tests?|compilation) failed\b)"
    r"|^\W*FAIL(?:ED|URE)?\b|\.Failed$|\] Error \d"
)
_PASSED = regex(
    r"(?i:\b0 (?:fail(?:ed|ures)?|errors|issues|problems)\b|\b\d+ (?:tests? )?(?:pass(?:ed|ing)?|successful)\b"
    r"|\ball \w+ passed\b|\bsucce(?:ss(?:ful(?:ly)?)?|eded)\b)|^(?:ok\s+\S|OK\b|PASS\b)"
)


def sums_up_a_failure(output: str, is_routine: Callable[[str], bool] = lambda _: False) -> bool:
    last = plain_lines(output)[-_LAST_LINES:]
    return any(_FAILED.search(line) and not (PASSING.match(line) or is_routine(line)) for line in last)


def outcome_in(output: str, is_routine: Callable[[str], bool], *, shows_the_end: bool, shows_errors: bool) -> Outcome:
    """A summary decides. Without one, an error message does, or else the lack of any where one would show."""
    if sums_up_a_failure(output, is_routine):
        return "failed"
    last = plain_lines(output)[-_LAST_LINES:]
    passed_at = max((at for at, line in enumerate(last) if _PASSED.search(line)), default=None)
    report = report_of(output if passed_at is None else "\n".join(last[passed_at + 1 :]), "", is_routine)
    if not report.is_faint and any(is_labelled(line) or missing_in(line) for line in report.lines):
        return "failed"
    return "passed" if shows_the_end and (passed_at is not None or (shows_errors and report.is_vague)) else "unknown"
