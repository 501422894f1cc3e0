"""Makes a guard of a pattern or a memory that says which command not to run."""

import re
import sqlite3
from typing import NamedTuple

from cortexd import wire
from cortexd.common import limits
from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex
from cortexd.common.phrases import code_span, excerpt
from cortexd.evolution import fix_scope
from cortexd.evolution.cures.invocation import TEXT
from cortexd.evolution.cures.rewrite import Rewrite, substitution_in
from cortexd.guards import service
from cortexd.guards.matching import guarded_command, matches
from cortexd.palace import Palace
from cortexd.store import patterns
from cortexd.store.store import resolve_id
from cortexd.text.destructive import code_after
from cortexd.text.shell.syntax import parse

_FORBIDS = r"(?i:\b(?:never|don['’]?t|do not|stop|avoid|not|no|instead of|rather than))"
_IN_CODE = regex(rf"{_FORBIDS}\b[^.`!?;]{{0,30}}`([^`]+)`")
_IN_WORDS = regex(
    rf"(?:{_FORBIDS}(?: ever)? (?:run|running|use|using|call)|(?:, not|instead of|rather than)(?! \w+ing\b))"
    r"((?: (?!(?:an?|the|it|in|on|to|for|here|when|because|since|unless|with|without|and|or|again|directly|anymore)\b)"
    r"[a-z.-][\w./:=-]*(?<![.:]))+)"
)


class _Rule(NamedTuple):
    id: str
    wing: str
    text: str
    failed_command: str = ""


def _rule(db: sqlite3.Connection, prefix: str) -> _Rule:
    if patterns.starting_with(db, prefix):
        stored = patterns.by_prefix(db, prefix)
        fix, _ = fix_scope.best_fix(db, stored.id) or (None, 0)
        names_another = fix and not fix.learned and re.search(r"(?i)\b(?:use|instead)\b", fix.text)
        failed = stored.pattern.command if names_another else ""
        return _Rule(stored.id, stored.wing, fix.text if fix else stored.pattern.error * stored.is_correction, failed)
    item_id = resolve_id(db, "drawers", prefix, "`cortex evolve-review` lists patterns, and `cortex search` memories.")
    row = db.execute("SELECT wing, text FROM drawers WHERE id = ?", [item_id]).fetchone()
    return _Rule(item_id, row["wing"], row["text"])


def _forbidden_in(rule: _Rule) -> str | None:
    if isinstance(change := substitution_in(rule.text), Rewrite):
        return " ".join(word for word in change.old if word != TEXT)
    found = _IN_CODE.search(rule.text) or _IN_WORDS.search(rule.text)
    if found and not found[1].startswith(("-", " -")):
        return found[1].strip()
    head = re.match(r"\S+(?: [a-z][\w:-]*(?= |$))?", rule.failed_command)
    return head[0] if head else None


def promote(palace: Palace, prefix: str, command: str | None, reason: str | None, *, dry_run: bool) -> wire.Promoted:
    with palace.store.read() as db:
        planned = preview(db, prefix, command, reason)
    return planned if dry_run else accept(palace, planned)


def preview(db: sqlite3.Connection, prefix: str, command: str | None, reason: str | None) -> wire.Promoted:
    rule = _rule(db, prefix)
    way_out = "Name the command to deny with --command."
    if not (chosen := command or _forbidden_in(rule)):
        raise CortexError("conflict", f"{rule.id} names no command to keep away from. {way_out}")
    if not (reason := reason or excerpt(rule.text, limits.MAX_RULE_CHARS)):
        raise CortexError("conflict", f"{rule.id} has no fix that could be the reason. Give one with --text.")
    guard = guarded_command(chosen)
    advised = [] if command else code_after("use", rule.text)
    if any(matches(guard, one) for text in advised if text != chosen for one in parse(text).commands):
        raise CortexError("conflict", f"A guard on {code_span(chosen)} would deny the fix as well. {way_out}")
    summary = f"Would keep agents in {rule.wing} from running {code_span(guard.source)}"
    return wire.Promoted(
        operation=None,
        summary=summary,
        drawers=0,
        notices=[],
        rule=rule.id,
        file="",
        files=[],
        text=reason,
        diff="",
        command=guard.source,
        wing=rule.wing,
    )


def accept(palace: Palace, preview: wire.Promoted) -> wire.Promoted:
    added = service.add(palace, preview["command"], preview["text"], preview["wing"], None)
    return {
        **preview,
        "id": added["id"],
        "operation": added["operation"],
        "summary": added["summary"],
        "notices": added["notices"],
    }
