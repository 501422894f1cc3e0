"""Ends what the user takes back. The memory goes stale, so `memory update --no-stale` restores it."""

import json
import sqlite3

from cortexd.memories import derived
from cortexd.memories.extraction.changes_of_mind import Retraction
from cortexd.store import memories, remarks
from cortexd.store.remarks import Remark
from cortexd.text.terms import share_of, size_of, terms_of

_TRUNKS = (None, "main", "master", "trunk", "develop", "dev", "HEAD")
_NAMED = 0.66


def end(db: sqlite3.Connection, taken_back: Retraction, remark: Remark) -> int:
    """Ends what a retraction in this turn refers to, and returns how many memories that are."""
    known = [row for row in memories.with_a_speaker(db, remark.wing) if row["updated_at"] <= remark.said_at]
    earlier = [one for one in remarks.of_conversation(db, remark.conversation) if one.wing == remark.wing]
    here = [row for row in known if remark.conversation in _all(row, "conversation")]
    if subject := taken_back.subject:
        # One word, such as the "5" of "scrap 5", is clear only where it was just said.
        named = (row for row in (known if size_of(subject) >= 2 or taken_back.names_a_rule else here))
        meant = [row for row in named if share_of(subject, terms_of(row["title"])) >= _NAMED]
        meant = [row for row in meant if row["accepted"]][:1] + [row for row in meant if row in here][:1]
        remarks.delete(db, (one for one in earlier if share_of(subject, terms_of(one.text)) == 1))
    else:
        last_turn = [one for one in earlier if one.turn == earlier[-1].turn]
        meant = [row for row in known if row["id"] in {one.memory for one in last_turn} and row in _only_said(here)]
        remarks.delete(db, (one for one in last_turn if one.text and not one.memory))
    if taken_back.gives_up and not meant:
        meant = _decided_for_the_work(known, here, remark.branch)
    return len(derived.retract(db, meant, restores=taken_back.gives_up or not subject))


def _all(row: sqlite3.Row, field: str) -> set[str | None]:
    return {saying[field] for saying in json.loads(row["evidence"])}


def _only_said(here: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """Those that no other conversation has said. A "never mind" excuses a standing rule only for this once."""
    return [row for row in here if len(_all(row, "conversation")) == 1]


def _decided_for_the_work(known: list[sqlite3.Row], here: list[sqlite3.Row], branch: str | None) -> list[sqlite3.Row]:
    """The choices of this branch, or of this conversation, or else of the branch that last had any."""

    def choices(rows: list[sqlite3.Row]) -> list[sqlite3.Row]:
        return [row for row in rows if row["kind"] == "decision" or "now" in row["title"].lower().split()]

    on_a_branch = [row for row in choices(known) if len(on := _all(row, "branch")) == 1 and on.isdisjoint(_TRUNKS)]
    if branch in _TRUNKS and (ours := choices(_only_said(here))):
        return ours
    meant = {branch} if branch not in _TRUNKS else _all(on_a_branch[0], "branch") if on_a_branch else set()
    return [row for row in on_a_branch if _all(row, "branch") == meant]
