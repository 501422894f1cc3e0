"""The report's sections on patterns: which are ready to become rules, and whether earlier rules worked."""

import os
from collections.abc import Iterator
from datetime import datetime

from cortexd import wire
from cortexd.common import remote_paths
from cortexd.common.dates import DAY
from cortexd.common.phrases import counted
from cortexd.dmn.jobs.report.items import for_a_shell, item, quoted, shown
from cortexd.evolution.signatures.messages import gist
from cortexd.identity import loaded_files

_MIN_DAYS_ON_TRIAL = 7
_CLEARLY_RARER = 0.5


def _what(pattern: wire.Pattern) -> str:
    return quoted(gist(pattern["error"]) if pattern["kind"] == "error" else pattern["error"])


def promotions(ready: list[wire.Pattern], least_confidence: float) -> Iterator[wire.ReportItem]:
    """The patterns that are ready to become rules. Those that one command can accept come first."""

    def lacks_a_fix(pattern: wire.Pattern) -> bool:
        return pattern["kind"] == "error" and (pattern["confidence"] or 0) < least_confidence

    for pattern in sorted(ready, key=lacks_a_fix):
        item_id, is_error = pattern["pattern"], pattern["kind"] == "error"
        when = " to ".join(dict.fromkeys((pattern[end] or "")[:10] for end in ("first_seen", "last_seen")))
        often = f"{counted(pattern['count'], 'time')} in {counted(pattern['conversations'], 'conversation')}"
        evidence = [f"{'Seen' if is_error else 'Said'} {often}, {when}, in {quoted(pattern['wing'])}."]
        command = f"cortex promote {item_id}{_target(pattern['project'])}"
        actions = {"Accept": command}
        if lacks_a_fix(pattern):
            evidence.append("No fix that helps is known.")
            actions = {"Write the rule yourself": f"{command} --text 'YOUR RULE'"}
        elif is_error:
            evidence.append(f"The fix, at {pattern['confidence']:.0%} confidence: {quoted(pattern['fix'] or '')}")
        title = f"{'This error keeps coming back' if is_error else 'You keep saying'}: {_what(pattern)}"
        yield item([item_id], pattern["wing"], title, evidence, actions | {"Decline": f"cortex dismiss {item_id}"})


def _target(project: str | None) -> str:
    """The --to option for a project's file, since a report is read from any folder."""
    is_here = remote_paths.is_local() and os.path.isdir(project or "")
    path = project and is_here and for_a_shell(loaded_files.file_for_rules(project))
    return f" --to {path}" if path else ""


def verdicts(patterns: list[wire.Pattern], now: int) -> list[wire.ReportItem]:
    """Whether each promoted rule works. Those that do not come first, and then the newest."""
    rules = [pattern for pattern in patterns if pattern["state"] == "promoted"]
    rules.sort(key=lambda rule: rule["promoted_at"] or "", reverse=True)
    judged = [_judged(rule, now) for rule in rules]
    return [entry for _, entry in sorted(judged, key=lambda pair: not pair[0])]


def _judged(rule: wire.Pattern, now: int) -> tuple[bool, wire.ReportItem]:
    promoted = datetime.fromisoformat(rule["promoted_at"] or "").timestamp()
    began = datetime.fromisoformat(rule["first_seen"]).timestamp() if rule["first_seen"] else promoted
    days_before, days_since = (max(1, round(span / DAY)) for span in (promoted - began, now - promoted))
    since = rule["since_promotion"] or 0
    before = rule["count"] - since
    fails = since > _CLEARLY_RARER * before * min(1, days_since / days_before)
    verdict = "Not working" if fails else "Too early to say" if days_since < _MIN_DAYS_ON_TRIAL else "Working"
    evidence = (
        f"{counted(before, 'time')} in the {counted(days_before, 'day')} before it became a rule in "
        f"{shown(rule['promoted_to'] or '')}, and {counted(since, 'time')} in the {counted(days_since, 'day')} since."
    )
    actions = {"Reword it there, or take it out" if fails else "Take it out": f"cortex demote {rule['pattern']}"}
    return fails, item([rule["pattern"]], rule["wing"], f"{verdict}: {_what(rule)}", [evidence], actions)
