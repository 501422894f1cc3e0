"""What an agent should be told now, from one wing alone. Nothing here counts as an access."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from cortexd import agents, wire
from cortexd.common.cleaning import clean
from cortexd.common.dates import DAY, iso
from cortexd.common.masking import mask_secrets
from cortexd.common.phrases import excerpt, track_record
from cortexd.context import recent, rendering
from cortexd.evolution import pitfalls
from cortexd.identity import loaded_files
from cortexd.memories import conventions, tasks
from cortexd.memories.conventions import is_in_its_file
from cortexd.memories.derived import DIARY_OPENING
from cortexd.memories.extraction.permissions import may_be_told_again
from cortexd.memories.extraction.statements import statements
from cortexd.mining import projects
from cortexd.mining.tombstones import mark_of_statement
from cortexd.palace import Palace
from cortexd.search.annotations import validity_of
from cortexd.search.budget import tokens_of
from cortexd.search.request import SearchRequest
from cortexd.store import dismissals, drawers, facts, forgotten, links, memories
from cortexd.text import tone
from cortexd.text.chunking import MAX_PASSAGE_CHARS
from cortexd.text.terms import is_negated, share_of, terms_of
from cortexd.transcripts import authorship
from cortexd.transcripts.passages import without_label

_GROUPS: dict[wire.MemoryKind, wire.ContextGroup]
_GROUPS = {"convention": "conventions", "decision": "decisions", "task": "tasks"}
_STANDING_CHARS = 300
# Among a few notes any shared word is rare and scores well, even "thanks". So the meaning must agree too.
_RELATED_COSINE = 0.33
_MIN_TOKENS_A_LINE = 15
_HITS_READ = 30
_MAX_RELEVANT = 5
_MAX_LEARNED = 8
"""How many rules and decisions that nobody chose by hand are in a briefing. The rest is told when it comes up."""
_IN_A_FILE = 0.85


def context(
    palace: Palace, prompt: str | None, budget: int | None, wing: str | None, folder: str | None
) -> wire.Context:
    budget = palace.settings.context.budget if budget is None else budget
    with palace.store.read() as db:
        wing = projects.wing_for(db, wing, folder, claim=False)
        if projects.is_wing_paused(db, wing, folder):
            return _result(wing, [], 0, "The project is paused, so nothing is recalled. See `cortex resume`.")
    lasting, ids = briefing_items(palace, wing, budget, folder)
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
    palace: Palace, wing: str, budget: int, folder: str | None, conversation: str | None = None, *, handoff: bool = True
) -> tuple[list[wire.ContextItem], set[str]]:
    """The items that hold whatever the prompt, as many as the budget could take, and the ids of all such items."""
    with palace.store.read() as db:
        rows = _with_a_place(standing(palace, db, wing, folder))
        found = [memories.load(db, row["document"]) for row in rows[: budget // _MIN_TOKENS_A_LINE + 1]]
        last = recent.last(palace, db, wing, conversation) if handoff else None
        if last and not dismissals.among(db, [last.id]):
            found.insert(len(_GROUPS), last)
        items = list(items_of(palace, db, found))
    met = [item for one in (palace, *palace.sharing.manuals(wing)) for item in _pitfalls(one, wing)]
    # Each pitfall takes its turn after a memory of each kind, so that neither crowds the other out.
    for turn, pitfall in enumerate(met, 1):
        items.insert(turn * (len(_GROUPS) + 2) - 1, pitfall)
    return items, {row["id"] for row in rows} | {item["id"] for item in items}


def _pitfalls(palace: Palace, wing: str) -> Iterator[wire.ContextItem]:
    with palace.store.read() as db:
        found = pitfalls.of_project(db, wing, palace.settings.evolution.min_confidence)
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


def _is_wanted(palace: Palace, kind: str) -> bool:
    return kind not in ("code", "pattern") and (palace.settings.project_memory.enabled or kind not in conventions.KINDS)


def standing(palace: Palace, db: sqlite3.Connection, wing: str, folder: str | None) -> list[sqlite3.Row]:
    """The rules, decisions and open tasks that hold in a wing, but for those that the agent loads anyway."""
    rows = [
        row
        for row in memories.for_a_briefing(db, wing)
        if _is_wanted(palace, row["kind"]) and tasks.is_open(row["status"])
    ]
    superseded = links.successors(db, (row["id"] for row in rows), palace.store.now())
    rows = [row for row in rows if row["id"] not in superseded and _counts(db, row)]
    loaded = loaded_files.find(palace.paths, folder, agents.default()).files if rows else []
    lines = [line for one in loaded for line in one.text.split("\n")]
    return [row for row in rows if not _is_loaded(row, wing, lines)]


def _counts(db: sqlite3.Connection, row: sqlite3.Row) -> bool:
    """Whether a memory is told. Of the agent's word, that is a task, and a decision in the place of the user's."""
    sql = (
        """SELECT 1 FROM links JOIN memories ON drawer = to_id WHERE from_id = ? AND type = 'supersedes' AND accepted"""
    )
    is_a_replacement = not row["accepted"] and row["kind"] == "decision" and db.execute(sql, [row["id"]]).fetchone()
    return bool(row["accepted"] or row["kind"] == "task" or is_a_replacement)


def _is_loaded(row: sqlite3.Row, wing: str, lines: Sequence[str]) -> bool:
    if row["wing"] == wing and is_in_its_file(row["id"], row["promoted_to"]):
        return True
    terms, longest = terms_of(row["title"]), max(row["title"].lower().split(), key=len, default="")[:4]
    alike = (line for line in lines if longest in line.lower() and share_of(terms, terms_of(line)) >= _IN_A_FILE)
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
    by_kind = [[row for row in rows if row["kind"] == kind and row["id"] not in without] for kind in _GROUPS]
    return [row for row in chain.from_iterable(zip_longest(*by_kind)) if row]


def items_of(
    palace: Palace,
    db: sqlite3.Connection,
    found: Sequence[memories.StoredMemory],
    group: wire.ContextGroup | None = None,
) -> Iterator[wire.ContextItem]:
    states = validity_of(db, [stored.head for stored in found], palace.store.now(), palace.paths.data)
    for stored in found:
        head, conversations = stored.head, len(stored.memory.evidence)
        is_a_handoff = head["kind"] == "diary" and stored.memory.conversation
        text = recent.as_told(db, stored, palace.store.now()) if is_a_handoff else _brief(stored)
        item = _item(
            group or _GROUPS.get(head["kind"], "diary"), stored.id, drawers.to_wire(head), text, states[head["key"]]
        )
        if text:
            yield {
                **item,
                "status": item["status"] or (f"said in {conversations} conversations" if conversations > 1 else None),
            }


def _brief(stored: memories.StoredMemory) -> str:
    memory = stored.memory
    sections = (mask_secrets(f"{label}: {body}") for label, body in memory.sections.items())
    maximum = MAX_PASSAGE_CHARS if stored.head["kind"] == "diary" else max(_STANDING_CHARS, len(memory.title))
    parts = [memory.title, mask_secrets(memory.content[: 2 * maximum]), *sections]
    return excerpt(" | ".join(filter(None, parts)), maximum)


def answers_to(palace: Palace, prompt: str, wing: str, conversation: str | None = None) -> list[wire.ContextItem]:
    """The handoffs that answer a question about the last conversations, and the open tasks if it asks what is left."""
    with palace.store.read() as db:
        found = recent.answering(palace, db, prompt, wing, conversation)
        stopped = dismissals.among(db, (stored.id for stored in found))
        return list(items_of(palace, db, [stored for stored in found if stored.id not in stopped], "relevant"))


def relevant_to(
    palace: Palace,
    prompt: str,
    wing: str,
    accepts: Callable[[sqlite3.Connection, wire.Hit], bool] = lambda *_: True,
    min_cosine_in_files: float = -1.0,
) -> list[wire.ContextItem]:
    min_score, manuals = palace.settings.context.min_score, palace.sharing.manuals(wing)
    filters, searched = drawers.Filters(wing=wing), (palace, *manuals)
    rivals = frozenset().union(*(one.searcher.layers(filters) for one in searched)) if manuals else frozenset()
    request = SearchRequest(prompt, filters, _HITS_READ, None, min_score, explain=True, rivals=rivals)
    request = replace(request, min_cosine=_RELATED_COSINE, min_cosine_in_files=min_cosine_in_files)
    scored = [pair for one in searched for pair in _relevant_in(one, request, accepts)]
    with palace.store.read() as db:  # also of what is in a team's manual
        stopped = dismissals.among(db, (item["id"] for _, item in scored))
    scored = [pair for pair in scored if pair[1]["id"] not in stopped]
    return [item for _, item in sorted(scored, key=lambda pair: -pair[0])[:_MAX_RELEVANT]]


def _relevant_in(
    palace: Palace, request: SearchRequest, accepts: Callable[[sqlite3.Connection, wire.Hit], bool]
) -> list[tuple[float, wire.ContextItem]]:
    result, keys = palace.searcher.search(request)
    items: dict[str, tuple[float, wire.ContextItem]] = {}
    with palace.store.read() as db:
        owners = drawers.owners(db, keys)
        dated = facts.by_ids(db, owners.values()).values()
        withheld = {stored.id for stored in dated if not stored.fact.holds_at(palace.store.now())}
        withheld |= memories.unaccepted(db, owners.values())
        for key, hit in zip(keys, result["results"], strict=True):
            owner = owners.get(key)
            is_withheld = owner in withheld or hit["superseded_by"] or not _is_wanted(palace, hit["kind"])
            if owner and not is_withheld and accepts(db, hit) and _may_be_repeated(db, hit):
                text = mask_secrets(hit["text"])  # while it has its lines
                text = text if hit["heading"] in text else f"{hit['heading']} | {text}"
                items.setdefault(owner, (hit["score"], _item("relevant", owner, hit, " ".join(text.split()), hit)))
            if len(items) == _MAX_RELEVANT:
                break
    return list(items.values())


def _may_be_repeated(db: sqlite3.Connection, hit: wire.Hit) -> bool:
    """Whether a hit may be told. Of a conversation, only the user's words may, unless they were forgotten.

    A handoff is told as a whole, and only when it is due.
    """
    if hit["kind"] != "conversation":
        return hit["kind"] != "diary" or not hit["text"].startswith(DIARY_OPENING)
    if hit["speaker"] != "user" or not may_be_told_again(text := without_label(hit["text"])):
        return False
    if memories.stands_for(db, hit["wing"], text):
        return False
    return not forgotten.among(db, (mark_of_statement(hit["wing"], one.title) for one in statements(text)))


def _item(
    group: wire.ContextGroup, item_id: str, drawer: wire.Drawer, text: str, standing: wire.Standing
) -> wire.ContextItem:
    return {
        "id": item_id,
        "group": group,
        "kind": drawer["kind"],
        "text": mask_secrets(text),  # what a person stored on purpose is kept whole by an upgrade
        "status": standing["status"],
        "source": drawer["source"],
        "timestamp": drawer["timestamp"],
        "cautions": standing["cautions"],
    }
