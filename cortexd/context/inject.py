"""What an agent is told unasked: each thing once, and nothing when in doubt."""

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

from cortexd import wire
from cortexd.agents.base import Agent
from cortexd.agents.event import HookEvent
from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.phrases import excerpt, track_record
from cortexd.context import agent_memories, briefing, file_rules, relevance, reminders, rendering, told, unasked
from cortexd.context.conversations import ConversationState
from cortexd.context.items import items_of
from cortexd.identity.loaded_files import LoadedText
from cortexd.palace import Palace
from cortexd.search.budget import tokens_of
from cortexd.store import dismissals, memories
from cortexd.store.told_log import ToldEntry
from cortexd.text.passages import text_hash
from cortexd.text.tone import GUIDANCE
from cortexd.transcripts.turns import TranscriptTurn
from cortexd.upgrade import notice, outdated_setup

_CAUSE_CHARS = 400
_LEARNED_CHARS = 400
_SUBAGENT_TOKENS = 500
_MAX_TOKENS = 2400
"""Claude Code swaps more than 10,000 characters for a preview, and Codex cuts at about as much."""
_MAX_NUDGES = 2
_MAX_REMINDERS = 2
_EVENTS_BEFORE_A_REMINDER = 10
"""After this many, the briefing lies far back in the agent's context."""

# Why an item is told.
_BRIEFING = "the briefing"
_DELEGATED = "a subagent started"
_RELATED = "it bears on a prompt"
_COMES_UP = "its step came up"
_ASKED = "a prompt asked for it"
_ITS_FILE = "its file was edited"
_AGAIN = (_COMES_UP, _ASKED, _ITS_FILE)
_KINDS = {"pitfalls": "pitfall"}


class Injection(NamedTuple):
    text: str = ""
    marks: Sequence[str] = ()
    """What counts as told once the text is delivered."""
    entries: Sequence[ToldEntry] = ()
    has_the_briefing: bool = False


def _mark(event: HookEvent, what: str) -> str:
    return text_hash(ascii((event.subagent, what)))[:12]


def _marks(event: HookEvent, item: wire.ContextItem) -> set[str]:
    return {_mark(event, item["id"]), _mark(event, item["text"])}


def _message(
    palace: Palace,
    event: HookEvent,
    known: ConversationState,
    items: Iterable[tuple[str, wire.ContextItem]],
    tone: wire.Tone | None = None,
    remarks: Sequence[ToldEntry] = (),
) -> Injection:
    """The items that are news, each with why it is told. A reminder is news once, though the briefing had it."""
    heard, news, reasons = set(known.told), [], {}
    for why, item in items:
        marks = {_mark(event, f"{why} {item['id']}")} if why in _AGAIN else _marks(event, item)
        if heard.isdisjoint(marks) and item["id"] not in reasons:
            news.append(item)
            reasons[item["id"]] = why, marks | _marks(event, item)
            heard |= marks
    tone = tone if tone in GUIDANCE and _mark(event, tone) not in heard else None
    news, tone = rendering.within(news, tone, _budget(palace, event) - sum(entry.tokens for entry in remarks))
    entries = [
        _entry(item["id"], _KINDS.get(item["group"], item["kind"]), rendering.line_of(item), reasons[item["id"]][0])
        for item in news
    ]
    entries += [_entry(told.TONE, "tone", GUIDANCE[tone], "the tone of a prompt")] if tone else []
    marks = {mark for item in news for mark in reasons[item["id"]][1]} | ({_mark(event, tone)} if tone else set())
    return Injection(
        rendering.render(news, tone, [entry.text for entry in remarks]), sorted(marks), [*entries, *remarks]
    )


def _entry(item_id: str, kind: str, line: str, why: str, record: str = "") -> ToldEntry:
    return ToldEntry(item_id, kind, line.removeprefix("- "), why, tokens_of(line), record)


def _budget(palace: Palace, event: HookEvent) -> int:
    return min(palace.settings.context.budget, _SUBAGENT_TOKENS if event.moment == "delegation" else _MAX_TOKENS)


def _loaded(palace: Palace, event: HookEvent) -> LoadedText:
    return LoadedText(palace.paths, event.folder, event.agent)


def _briefing(
    palace: Palace, event: HookEvent, known: ConversationState, wing: str
) -> list[tuple[str, wire.ContextItem]]:
    """A conversation that is under way knows better where it stands than the one before it."""
    budget, is_new = _budget(palace, event), event.is_new or not known.prompts
    items, _ = briefing.briefing_items(palace, wing, budget, _loaded(palace, event), event.conversation, handoff=is_new)
    return [(_BRIEFING, item) for item in items]


def on_start(palace: Palace, event: HookEvent, known: ConversationState, wing: str) -> Injection:
    message = _message(palace, event, known, _briefing(palace, event, known, wing))
    sources = () if event.is_headless else (notice, outdated_setup)
    if not (news := "\n".join(filter(None, (source.take_for_an_agent(palace.paths) for source in sources)))):
        return message
    entries = [_entry("notice", "notice", news, "cortexd was upgraded"), *message.entries]
    return Injection(f"{rendering.remark(news)}\n{message.text}".strip(), message.marks, entries)


def next_briefing(palace: Palace, wing: str, folder: str | None, agent: Agent) -> Injection:
    """What a new conversation would be told. Nothing is noted as told."""
    place: Final = (agent, "start", "", None, folder, None, None, "user", "")
    event = HookEvent(*place, is_headless=False, step=None, can_hear=True, is_new=True, wipes_context=False)
    return _message(palace, event, known := ConversationState(), _briefing(palace, event, known, wing))


def comes_first(entry: ToldEntry) -> bool:
    """Whether an item is told before the turn of the same second, and not in answer to it."""
    return entry.why == _BRIEFING


def on_delegation(palace: Palace, event: HookEvent, known: ConversationState, wing: str) -> Injection:
    """What a subagent must keep to. It has a task of its own, and so no use for the rest of a briefing."""
    items, _ = briefing.briefing_items(palace, wing, _MAX_TOKENS, _loaded(palace, event), handoff=False)
    rules = [(_DELEGATED, item) for item in items if item["group"] in ("conventions", "pitfalls")]
    return _message(palace, event, known, rules)


def on_prompt(
    palace: Palace, event: HookEvent, known: ConversationState, wing: str, text: str, typed: TranscriptTurn
) -> Injection:
    """Recalls what bears on a prompt. `text` is all of it but what a program added, and `typed` the user's part."""
    prompt, half = clean(text), limits.MAX_QUERY_CHARS // 2
    prompt = prompt if len(prompt) <= 2 * half else f"{prompt[:half]}\n{prompt[-half:]}"
    typed = typed._replace(text=typed.text[: limits.MAX_QUERY_CHARS])
    items = [(_ASKED, item) for item in relevance.answers_to(palace, typed.text, wing, event.conversation)]
    if not items:
        found = unasked.related_to(palace, event, prompt, wing, _loaded(palace, event))
        items = [*((_RELATED, item) for item in found), *_reminders(palace, event, known, wing, typed.text)]
    if known.missed_its_start:
        items += _briefing(palace, event, known, wing)
    with palace.store.read() as db:
        stopped = dismissals.among(db, [told.NUDGE, told.TONE])
    tone = None if told.TONE in stopped else briefing.tone_of(palace, typed.text)
    settings = palace.settings.project_memory
    may_nudge = settings.enabled and settings.auto_extract and known.nudges < _MAX_NUDGES and told.NUDGE not in stopped
    nudge = _entry(told.NUDGE, "nudge", agent_memories.NUDGE, "a prompt read like a rule")
    nudges = [nudge] * (may_nudge and agent_memories.is_worth_a_nudge(typed))
    return _message(palace, event, known, items, tone, nudges)._replace(has_the_briefing=not event.subagent)


def _reminders(
    palace: Palace, event: HookEvent, known: ConversationState, wing: str, typed: str
) -> list[tuple[str, wire.ContextItem]]:
    """The rules about a step or a file that the prompt names. To come up keeps a rule in the briefing."""
    with palace.store.read() as db:
        rules = (row for row in memories.for_a_briefing(db, wing) if row["kind"] == "convention")
        ids = {row["id"] for row in rules if reminders.comes_up(row["title"], row["sections"], typed)}
        holding = briefing.standing(palace, db, wing, _loaded(palace, event)) if ids else []
        holding = [row for row in holding if row["id"] in ids]
        found = [memories.load(db, row["document"]) for row in holding]
        others = [one for one in found if not one.memory.speaker or not unasked.was_said_in(one, event.conversation)]
        items = list(items_of(palace, db, others[:_MAX_REMINDERS], "relevant"))
    palace.accesses.record([stored.head["key"] for stored in found])
    return [
        (_COMES_UP if known.events_since_briefing >= _EVENTS_BEFORE_A_REMINDER else _RELATED, item) for item in items
    ]


def on_edit(palace: Palace, event: HookEvent, known: ConversationState, wing: str) -> Injection:
    """The user's rules and decisions about the file that the agent edits."""
    with palace.store.read() as db:
        found = file_rules.for_an_edit(palace, db, event, wing)
        news = [stored for stored in found if _mark(event, f"{_ITS_FILE} {stored.id}") not in known.told]
        items = list(items_of(palace, db, news[:_MAX_REMINDERS]))
    palace.accesses.record([stored.head["key"] for stored in news[:_MAX_REMINDERS]])
    return _message(palace, event, known, [(_ITS_FILE, item) for item in items])


def on_failure(palace: Palace, event: HookEvent, known: ConversationState, fixes: Sequence[wire.KnownFix]) -> Injection:
    """The best fix that the agent has not been told yet. A learned one is no second choice."""
    if not fixes:
        return Injection()
    eligible = (*fixes[:1], *(other for other in fixes[1:] if not other["learned"]))
    offers = [told.offer_id(fix["pattern"], fix["fix"]) for fix in eligible]
    with palace.store.read() as db:
        stopped = dismissals.among(db, offers)
    for offer, fix in zip(offers, eligible, strict=True):
        is_short = not fix["learned"] or len(fix["advice"]) <= _LEARNED_CHARS
        if is_short and offer not in stopped and (mark := _mark(event, fix["advice"])) not in known.told:
            cause = f" | Cause: {excerpt(fix['cause'], _CAUSE_CHARS)}" if fix["cause"] else ""
            origin = f"{'learned' if fix['learned'] else 'taught'} in {fix['wing']}"
            line = rendering.quoted(
                f"{fix['advice']}{cause}", [fix["pattern"], origin, track_record(fix["worked"], fix["tried"])]
            )
            entry = _entry(offer, "fix", line, "a command failed", fix["pattern"])
            return Injection(rendering.known_fix(line), [mark, _mark(event, fix["pattern"])], [entry])
    return Injection()
