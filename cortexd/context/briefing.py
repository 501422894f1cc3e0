"""What an agent should be told now, from one wing alone. Nothing here counts as an access."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from cortexd import agents, wire
from cortexd.common.cleaning import clean
from cortexd.common.dates import DAY, iso
from cortexd.common.phrases import track_record
from cortexd.context import recent, rendering
from cortexd.context.items import GROUPS, is_wanted, items_of
from cortexd.context.relevance import answers_to, relevant_to
from cortexd.evolution import pitfalls
from cortexd.identity.loaded_files import LoadedText
from cortexd.memories import tasks
from cortexd.mining import pauses, projects
from cortexd.palace import Palace
from cortexd.search.budget import tokens_of
from cortexd.sources import relocation
from cortexd.store import dismissals, drawers, links, memories
from cortexd.text import tone
from cortexd.text.terms import is_negated, share_of, terms_of
from cortexd.transcripts import authorship

_MIN_TOKENS_A_LINE = 15
_MAX_LEARNED = 8
"""How many rules and decisions that nobody chose by hand are in a briefing. The rest is told when it comes up."""
_IN_A_FILE = 0.85


def context(
    palace: Palace, prompt: str | None, budget: int | None, wing: str | None, folder: str | None
) -> wire.Context:
    budget = palace.settings.context.budget if budget is None else budget
    relocation.follow_a_move(palace, folder)
    with palace.store.read() as db:
        wing = projects.wing_for(db, wing, folder, claim=False)
        if pauses.is_wing_paused(db, wing, folder):
            return _result(wing, [], 0, "The project is paused, so nothing is recalled. See `cortex resume`.")
    lasting, ids = briefing_items(palace, wing, budget, LoadedText(palace.paths, folder, agents.named(agents.DEFAULT)))
    by_id = {item["id"]: item for item in lasting}
    relevant = (
        (answers_to(palace, prompt, wing) or relevant_to(palace, prompt, wing)) if prompt and prompt.strip() else []
    )
    total = len(ids | {item["id"] for item in relevant})
    candidates = [*(by_id.pop(item["id"], item) for item in relevant), *by_id.values()]
    items, tone = rendering.within(candidates, tone_of(palace, authorship.own_words(clean(prompt or ""))), budget)
    too_small = f"Nothing fits into {budget} tokens. Raise the budget." if total and not items else None
    return _result(wing, items, total - len(items), too_small, tone)


def _result(
    wing: str, items: list[wire.ContextItem], left_out: int, notice: str | None, tone: wire.Tone | None = None
) -> wire.Context:
    text, notices = rendering.render(items, tone), [notice] if notice else []
    return wire.Context(
        text=text, tokens=tokens_of(text), wing=wing, tone=tone, items=items, left_out=left_out, notices=notices
    )


def tone_of(palace: Palace, prompt: str) -> wire.Tone | None:
    return tone.tone_of(prompt) if palace.settings.context.tone else None


def briefing_items(
    palace: Palace, wing: str, budget: int, loaded: LoadedText, conversation: str | None = None, *, handoff: bool = True
) -> tuple[list[wire.ContextItem], set[str]]:
    """The items that hold whatever the prompt, as many as the budget could take, and the ids of all such items."""
    with palace.store.read() as db:
        rows = _with_a_place(standing(palace, db, wing, loaded))
        found = [memories.load(db, row["document"]) for row in rows[: budget // _MIN_TOKENS_A_LINE + 1]]
        last = recent.last(palace, db, wing, conversation) if handoff else None
        if last and not dismissals.among(db, [last.id]):
            found.insert(len(GROUPS), last)
        items = list(items_of(palace, db, found))
    met = [item for one in (palace, *palace.sharing.manuals(wing)) for item in _pitfalls(one, wing, loaded)]
    # Each pitfall takes its turn after a memory of each kind, so that neither crowds the other out.
    for turn, pitfall in enumerate(met, 1):
        items.insert(turn * (len(GROUPS) + 2) - 1, pitfall)
    return items, {row["id"] for row in rows} | {item["id"] for item in items}


def _pitfalls(palace: Palace, wing: str, loaded: LoadedText) -> Iterator[wire.ContextItem]:
    with palace.store.read() as db:
        found = pitfalls.of_project(db, wing, palace.settings.evolution.min_confidence, loaded.has_rule)
    for pitfall in found:
        yield {
            "id": pitfall.id,
            "group": "pitfalls",
            "kind": "pattern",
            "text": pitfall.text,
            "status": track_record(pitfall.record.helped, pitfall.record.tried),
            "source": drawers.ADDED_BY_HAND,
            "timestamp": iso(pitfall.last_seen),
            "cautions": [],
        }


def standing(palace: Palace, db: sqlite3.Connection, wing: str, loaded: LoadedText) -> list[sqlite3.Row]:
    """The rules, decisions and open tasks that hold in a wing, but for those that the agent loads anyway.

    In a submodule, the conventions of the projects around it hold too.
    """
    rows = memories.for_a_briefing(db, wing)
    above = projects.wings_above(db, loaded.folder)
    for parent in above if above and projects.wing_for(db, None, loaded.folder, claim=False) == wing else ():
        rows += (row for row in memories.for_a_briefing(db, parent) if row["kind"] == "convention" and row not in rows)
    rows = [row for row in rows if is_wanted(palace, row["kind"]) and tasks.is_open(row["status"])]
    superseded = links.successors(db, (row["id"] for row in rows), palace.store.now())
    rows = [row for row in rows if row["id"] not in superseded and _counts(db, row)]
    return [row for row in rows if not _is_loaded(row, loaded)]


def _counts(db: sqlite3.Connection, row: sqlite3.Row) -> bool:
    """Whether a memory is told. Of the agent's word, that is a task, and a decision in the place of the user's."""
    sql = (
        """SELECT 1 FROM links JOIN memories ON drawer = to_id WHERE from_id = ? AND type = 'supersedes' AND accepted"""
    )
    is_a_replacement = not row["accepted"] and row["kind"] == "decision" and db.execute(sql, [row["id"]]).fetchone()
    return bool(row["accepted"] or row["kind"] == "task" or is_a_replacement)


def _is_loaded(row: sqlite3.Row, loaded: LoadedText) -> bool:
    if row["promoted_to"] and loaded.has_rule(row["id"]):
        return True
    terms, longest = terms_of(row["title"]), max(row["title"].lower().split(), key=len, default="")[:4]
    alike = (line for line in loaded.lines if longest in line.lower() and share_of(terms, terms_of(line)) >= _IN_A_FILE)
    return row["kind"] != "task" and any(
        is_negated(line) == is_negated(row["title"]) and share_of(terms_of(line), terms) > 0.3 for line in alike
    )


def _with_a_place(rows: Sequence[sqlite3.Row]) -> list[sqlite3.Row]:
    """The memories for a briefing. The kinds alternate, so that a hundred conventions cannot crowd out a task.

    A learned one that has long been neither said nor met gives way to the others, and each conversation that said it
    buys it a week.
    """
    learned = [row for row in rows if not row["is_chosen"] and row["kind"] != "task"]
    learned.sort(key=lambda row: -(row["used_at"] + 7 * DAY * row["conversations"]))
    without = {row["id"] for row in learned[_MAX_LEARNED:]}
    by_kind = [[row for row in rows if row["kind"] == kind and row["id"] not in without] for kind in GROUPS]
    return [row for row in chain.from_iterable(zip_longest(*by_kind)) if row]
