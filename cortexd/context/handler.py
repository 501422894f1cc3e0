"""Handles the hook events of one conversation."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cortexd import wire
from cortexd.agents import environment, inbox
from cortexd.agents.event import HookEvent, ToolStep
from cortexd.common import checkouts, remote_paths
from cortexd.common.phrases import code_span
from cortexd.context import conversations, inject
from cortexd.context.capture import TurnCapture
from cortexd.context.recent_turns import PendingTurns
from cortexd.context.told import NUDGE
from cortexd.evolution import service
from cortexd.formats.files import read_small_text
from cortexd.guards import checking
from cortexd.mining import pauses, projects
from cortexd.palace import Palace
from cortexd.search.budget import tokens_of
from cortexd.sources import relocation
from cortexd.store import told_log
from cortexd.text.go_aheads import is_only_a_go_ahead
from cortexd.transcripts import authorship
from cortexd.transcripts.steps import ObservedStep
from cortexd.transcripts.turns import TranscriptTurn


class _Prompt(NamedTuple):
    event: HookEvent
    asked: str
    typed: TranscriptTurn


class HookHandler:
    """The handler of one conversation. Its events must come one at a time, and in their order."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._pending = PendingTurns()
        self._begun: set[str] = set()
        """The events that failed half way, as on a full disk. They come again, and their turns are pending already."""
        self._unanswered: _Prompt | None = None
        """The last prompt, if its agent could be told nothing then. The next tool call gets its answer."""

    def handle(self, palace: Palace, event: HookEvent, event_id: str, time: int, is_awaited: Callable[[], bool]) -> str:
        """Handles an event, and returns the text for the agent. Nothing counts as told unless the hook still waits."""
        known = conversations.load(palace.paths, self._key)
        if event_id in known.events or environment.is_marked(palace.paths, environment.DISABLED, event.conversation):
            return ""
        if event.wipes_context and not event.subagent:
            known.told, known.missed_its_start = [], True
        parts = authorship.parts_of(event.voice, event.text)
        asked = authorship.text_by(parts, "user", "pasted", "agent") if event.moment == "prompt" else ""
        typed = "" if event.is_headless or event.subagent else authorship.text_by(parts, "user")
        message, asked = inject.Injection(), "" if event.step else asked
        with remote_paths.paths_are(remote=palace.sharing.is_remote):
            turn = _turn_of(event, known, time, folder := _folder_of(event, known))
            if event.moment == "start":
                relocation.follow_a_move(palace, folder)
            with palace.store.read() as db:
                wing = _wing_unless_paused(db, folder, time)
            if wing:
                if event_id not in self._begun:
                    self._pending.add(event, parts, turn)
                    self._begun.add(event_id)
                turn = turn._replace(voice="user", text=typed)
                palace.prompts += [(wing, turn)] * bool(typed)
                message = self._answer(palace, event, known, wing, asked, turn, is_awaited=is_awaited())
            elif not event.agent.dates_its_turns and event.moment == "prompt":
                environment.mark(palace.paths, environment.PAUSED, event.conversation)
        is_delivered = is_awaited() and event.can_hear
        if is_delivered:
            known.told += message.marks
            known.nudges += any(entry.id == NUDGE for entry in message.entries)
            _log(palace, event, wing or "", time, message.entries)
        if event.moment == "start":
            known.missed_its_start = not is_delivered
        elif is_delivered and message.has_the_briefing:
            known.missed_its_start = False
        _note(known, event, typed, time)
        known.events.append(event_id)
        self._begun.discard(event_id)
        conversations.save(palace.paths, self._key, known)
        return message.text if is_delivered else ""

    def _answer(
        self,
        palace: Palace,
        event: HookEvent,
        known: conversations.ConversationState,
        wing: str,
        asked: str,
        typed: TranscriptTurn,
        *,
        is_awaited: bool,
    ) -> inject.Injection:
        is_awaited &= event.can_hear
        if event.step:
            fixes = _observe(palace, event, event.step, typed.folder, typed.said_at or 0, is_awaited)
            if (offer := inject.on_failure(palace, event, known, fixes)).text:
                return offer
        if event.file and is_awaited and (rules := inject.on_edit(palace, event, known, wing)).text:
            return rules
        if event.moment == "prompt":
            self._unanswered = _Prompt(event, asked, typed) if asked else None
        if event.moment in ("pause", "end"):
            TurnCapture(palace, event, known, self._pending).capture()
        elif event.moment == "start" and is_awaited:
            return inject.on_start(palace, event, known, wing)
        elif event.moment == "delegation" and is_awaited:
            return inject.on_delegation(palace, event, known, wing)
        elif (prompt := self._unanswered) and is_awaited and (event.moment == "prompt" or not prompt.event.can_hear):
            self._unanswered = None
            return inject.on_prompt(palace, prompt.event, known, wing, prompt.asked, prompt.typed)
        return inject.Injection()


def _turn_of(event: HookEvent, known: conversations.ConversationState, time: int, folder: str | None) -> TranscriptTurn:
    """The time, place and position of what an event brings."""
    checkout = projects.checkout_of(folder) if folder and event.moment == "prompt" else None
    return TranscriptTurn("tool", "", "", 0, time, time, event.conversation, folder)._replace(
        occasion="follow-up" if known.prompts else "opening",
        branch=checkout and checkouts.branch_of(checkout),
        wraps_up=known.wraps_up,
        lineage=known.lineage,
    )


def _note(known: conversations.ConversationState, event: HookEvent, typed: str, time: int) -> None:
    known.heard_at, known.has_ended = time, event.moment == "end"
    known.events_since_briefing = 0 if event.moment == "start" else known.events_since_briefing + 1
    if event.moment == "prompt" and not (event.step or event.subagent):
        known.prompts, known.wraps_up = known.prompts + 1, is_only_a_go_ahead(typed)


def _log(palace: Palace, event: HookEvent, wing: str, time: int, entries: Sequence[told_log.ToldEntry]) -> None:
    dated = [entry._replace(time=time, wing=wing, conversation=event.conversation) for entry in entries]
    told_log.append(palace.paths, dated)


def denial_of(palace: Palace, event: HookEvent, is_awaited: Callable[[], bool]) -> str | None:
    """Why the command of an event may not run. Guards hold in a pause too, since they record nothing."""
    if not event.command or environment.is_marked(palace.paths, environment.DISABLED, event.conversation):
        return None
    known = conversations.load(palace.paths, inbox.key_of(event.conversation))
    with remote_paths.paths_are(remote=palace.sharing.is_remote):
        project = _folder_of(event, known) or projects.EVERYTHING
        guard = checking.guard_against(palace, event.command, event.folder or project, project, is_awaited)
    if guard is None:
        return None
    reason = f"Blocked by the user's rule against {code_span(guard.command)}: {guard.reason}"
    entry = told_log.ToldEntry(guard.id, "guard", reason, "a command was denied", tokens_of(reason))
    _log(palace, event, guard.wing, palace.store.now(), [entry] * is_awaited())
    return reason


def _observe(
    palace: Palace, event: HookEvent, step: ToolStep, project: str | None, time: int, is_awaited: bool
) -> list[wire.KnownFix]:
    if event.output_file and remote_paths.is_local():
        step = step._replace(output=read_small_text(event.output_file) or None)
    folder = event.folder and remote_paths.resolved(event.folder)
    seen = ObservedStep(step, event.conversation, event.subagent, folder, project, time, is_awaited)
    return service.observe(palace, replace(seen, root=event.project))["matches"]


def _folder_of(event: HookEvent, known: conversations.ConversationState) -> str | None:
    """The folder that decides an event's project. Outside any repository, it is where the conversation began."""
    folder = (named := event.project or event.folder) and remote_paths.resolved(named)
    known.first_folder = known.first_folder or folder
    return folder if folder and (event.project or projects.checkout_of(folder)) else known.first_folder


def _wing_unless_paused(db: sqlite3.Connection, folder: str | None, time: int) -> str | None:
    wing, place = projects.wing_for(db, None, folder, claim=False), folder or projects.EVERYTHING
    silent = pauses.at(db, time)
    was_paused = bool(silent) and pauses.cover(db, silent, place, projects.project_of(place))
    return None if was_paused or pauses.is_wing_paused(db, wing, folder) else wing
