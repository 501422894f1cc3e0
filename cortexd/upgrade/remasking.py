"""Finds the secrets that weaker rules let through, and says what each row becomes without them.

It changes only what cortexd took by itself. What a person stored on purpose is merely named.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import groupby

from cortexd.common import remote_paths
from cortexd.common.lazy_regex import regex
from cortexd.common.masking import MASK, mask_secrets, secrets_in
from cortexd.common.masking.edits import may_quote
from cortexd.common.masking.files import holds_credentials
from cortexd.memories import derived
from cortexd.store.documents import reworded
from cortexd.store.patterns import FixRow
from cortexd.store.purges import states_in
from cortexd.store.rewriting import Rewrites
from cortexd.store.rows import Fields, Row
from cortexd.text.destructive import CODE_SPAN
from cortexd.transcripts.passages import without_label

_QUOTED_EDIT = regex(r"([Ii]n `([^`]+)`, (?:change|add|remove) )(.*?)(?=; then (?:run|in|edit) `|$)")
_TEXTS = {
    "memories": ("title", "content", "passage"),
    "patterns": ("error", "command", "cause"),
    "fixes": ("error", "site", "cause", "text"),
}
_SHORTEST_REPLACED = 6
"""A shorter secret is masked only where it was found, since it may as well be a word."""


class SecretScan:
    def __init__(self, projects: Mapping[str, str]) -> None:
        """`projects` maps each wing to its project's folder."""
        self._projects = projects
        self._paths: dict[int, str] = {}
        self._drawers: dict[tuple[str, int], Fields] = {}
        """The drawers seen so far without their texts, by id and a hash of the text."""
        self._masked: dict[tuple[str, int], str] = {}
        self._records: dict[str, list[Fields]] = defaultdict(list)

    def look_through(self, content: Iterable[Row]) -> None:
        """Scans the rows of a store or a backup."""
        for table, its_rows in groupby(content, key=lambda row: row.table):
            drawers = (state for row in its_rows for state in self._drawers_in(row)) if table in _READ else ()
            # The name that makes a value a secret may stand in the passage before.
            for _, run in groupby(drawers, key=lambda one: (one["document"], one.get("speaker") and one["first_line"])):
                self._look_at(list(run))

    def _drawers_in(self, row: Row) -> list[Fields]:
        self._paths |= {state["key"]: state["path"] for state in states_in(row, "documents") if state["path"]}
        for table in _TEXTS:
            self._records[table] += states_in(row, table)
        return states_in(row, "drawers")

    def _look_at(self, passages: list[Fields]) -> None:
        if all(_key(passage) in self._drawers for passage in passages):
            return
        bodies = [without_label(one["text"]) if one.get("speaker") else one["text"] for one in passages]
        lines = iter(mask_secrets("\n".join(bodies)).split("\n"))
        for passage, body in zip(passages, bodies, strict=True):
            masked = "\n".join(next(lines) for _ in body.split("\n"))
            kept = {name: passage.get(name) for name in ("id", "document", "part_of", "kind", "wing", "vector_hash")}
            self._drawers[_key(passage)] = kept
            if masked != body:
                self._masked[_key(passage)] = masked.strip() or MASK

    def plan(self) -> "RemaskPlan":
        plan, wings = RemaskPlan(), {drawer["id"]: drawer["wing"] for drawer in self._drawers.values()}
        learned = {fix["drawer"] for fix in self._records["fixes"] if fix["learned"]}
        is_automatic: dict[str, Callable[[Fields], bool]] = {
            "memories": derived.is_automatic,
            "patterns": lambda pattern: not pattern["told"] or pattern["drawer"] in learned,
            "fixes": lambda fix: bool(fix["learned"]),
        }
        for table, states in self._records.items():
            for state in states:
                item_id = state["drawer"]
                found = {secret for text in _texts_of(table, state) for secret in secrets_in(text)}
                if table == "fixes" and state["learned"]:
                    found |= _private_quotes(state["text"], self._projects.get(wings.get(item_id, "")))
                if is_automatic[table](state):
                    plan.automatic.add((table, state["key"]))
                    plan.secrets[item_id] |= found
                elif found:
                    plan.by_hand.add(item_id)
        for key, drawer in self._drawers.items():
            self._judge(plan, key, drawer)
        for fix in filter(lambda fix: fix["learned"], self._records["fixes"]):
            plan.marks[FixRow(fix["text"], "").mark] = FixRow(plan.hidden(fix["drawer"], fix["text"]), "").mark
        return plan

    def _judge(self, plan: "RemaskPlan", key: tuple[str, int], drawer: Fields) -> None:
        path, record, masked = self._paths.get(drawer["document"]), drawer["part_of"], self._masked.get(key)
        if path and holds_credentials(path):
            plan.dropped[drawer["id"]] = path
        elif masked and (path or drawer["kind"] == "pattern" or record in plan.secrets):
            plan.masked[key] = masked
        elif not plan.secrets.get(record):
            plan.by_hand.update([record or drawer["id"]] if masked else [])
            return
        plan.touched[drawer["id"]] = drawer["vector_hash"]
        if path or record in plan.secrets:
            plan.places.add(path or f"the {drawer['kind']} {record}")


_READ = ("changes", "documents", "drawers", *_TEXTS)


def _key(drawer: Fields) -> tuple[str, int]:
    return drawer["id"], hash(drawer["text"])


def _texts_of(table: str, state: Fields) -> list[str]:
    sections = json.loads(state["sections"]).items() if table == "memories" else ()
    return [*filter(None, (state[name] for name in _TEXTS[table])), *(f"{label}: {body}" for label, body in sections)]


def _private_quotes(fix: str, project: str | None) -> set[str]:
    """What a learned fix quotes of a file that holds credentials, or has a private section."""
    found = set()
    for edit in _QUOTED_EDIT.finditer(fix):
        quotes, path = [span[2] for span in CODE_SPAN.finditer(edit[3])], os.path.join(project or "/", edit[2])
        is_safe = may_quote(path, "".join(quotes[-1:])) if remote_paths.is_local() else not holds_credentials(path)
        found |= set() if is_safe else set(quotes)
    return found


class RemaskPlan:
    def __init__(self) -> None:
        self.masked: dict[tuple[str, int], str] = {}
        self.dropped: dict[str, str] = {}
        """The drawers of files that hold credentials, each with its file."""
        self.automatic: set[tuple[str, int]] = set()
        self.secrets: dict[str, set[str]] = defaultdict(set)
        """The secrets in each memory and pattern that cortexd made by itself, by its id."""
        self.marks: dict[str | None, str] = {}
        self.touched: dict[str, str] = {}
        """The hash of each changed drawer's vector, by its id."""
        self.places: set[str] = set()
        self.by_hand: set[str] = set()

    def hidden(self, record: str | None, text: str) -> str:
        for secret in sorted(self.secrets.get(record or "", ()), key=len, reverse=True):
            text = text.replace(secret if len(secret) >= _SHORTEST_REPLACED else f"`{secret}`", MASK)
        return mask_secrets(text)

    def rewrites(self) -> Rewrites:
        orphans = dict.fromkeys(("folds", "fades"), self._unless_dropped)
        records = {table: partial(self._record, table) for table in _TEXTS}
        return {**orphans, **records, "drawers": self._drawer, "occurrences": self._occurrence, "job_runs": _job_run}

    def _unless_dropped(self, row: Fields) -> Fields | None:
        return None if row["drawer"] in self.dropped else row

    def _drawer(self, row: Fields) -> Fields | None:
        if row["id"] not in self.touched or row["id"] in self.dropped:
            return None if row["id"] in self.dropped else row
        old = without_label(row["text"]) if row.get("speaker") else row["text"]
        texts = self.masked.get(_key(row), old), row["heading"]
        body, heading = (self.hidden(row.get("part_of"), text) for text in texts)
        return reworded(row, row["text"].removesuffix(old) + body, heading, body)

    def _record(self, table: str, row: Fields) -> Fields:
        if (table, row["key"]) not in self.automatic or not self.secrets[item_id := row["drawer"]]:
            return row
        row = row | {name: self.hidden(item_id, row[name]) for name in _TEXTS[table] if row[name]}
        if table == "memories":
            sections = {label: self.hidden(item_id, body) for label, body in json.loads(row["sections"]).items()}
            row["sections"] = json.dumps(sections, ensure_ascii=False)
        return row

    def _occurrence(self, row: Fields) -> Fields:
        return row | {name: self.marks.get(row[name], row[name]) for name in ("helped", "failed")}


def _job_run(row: Fields) -> Fields:
    return row | {"detail": mask_secrets(row["detail"])}
