"""Handles the hook events of one conversation."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace

from cortexd import wire
from cortexd.agents import environment, inbox
from cortexd.agents.event import HookEvent, ToolStep
from cortexd.common import remote_paths
from cortexd.context import conversations, diary, inject
from cortexd.context.capture import TurnCapture
from cortexd.context.recent_turns import PendingTurns
from cortexd.evolution import service
from cortexd.formats.files import read_small_text
from cortexd.guards import checking
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.transcripts import authorship
from cortexd.transcripts.steps import ObservedStep


class HookHandler:
    """The handler of one conversation. Its events must come one at a time, and in their order."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._pending = PendingTurns()

    def handle(self, palace: Palace, event: HookEvent, event_id: str, time: int, is_awaited: Callable[[], bool]) -> str:
        """Handles an event, and returns the text for the agent. Nothing counts as told unless the hook still waits."""
        known = conversations.load(palace.paths, self._key)
        if event_id in known.events or environment.is_marked(palace.paths, environment.DISABLED, event.conversation):
            return ""
        if event.moment == "start" and event.wipes_context:
            known.told = []
        parts = authorship.parts_of(event.voice, event.text)
        asked = authorship.text_by(parts, "user", "pasted", "agent") if event.moment == "prompt" else ""
        message = inject.Injection()
        with remote_paths.paths_are(remote=palace.sharing.is_remote):
            folder = _folder_of(event, known)
            with palace.store.read() as db:
                wing = _wing_unless_paused(db, folder, time)
            if wing:
                self._pending.add(event, parts, time, folder)
            if wing and event.step:
                message = inject.on_failure(
                    event, known, _observe(palace, event, event.step, folder, time, is_awaited())
                )
                asked = ""
            elif wing and event.moment in ("pause", "end"):
                self._capture(palace, event, known)
            elif wing and event.moment == "start" and is_awaited():
                message = inject.on_start(palace, event, known, wing)
            elif wing and asked and is_awaited():
                typed = "" if event.is_headless else authorship.text_by(parts, "user")
                message = inject.on_prompt(palace, event, known, wing, asked, typed)
        is_delivered = is_awaited()
        if is_delivered:
            known.told += message.marks
        if event.moment == "start" or (asked and is_delivered):
            known.missed_its_start = not is_delivered
        known.events.append(event_id)
        conversations.save(palace.paths, self._key, known)
        return message.text if is_delivered else ""

    def _capture(self, palace: Palace, event: HookEvent, known: conversations.ConversationState) -> None:
        TurnCapture(palace, event, known, self._pending).extract()
        if event.moment == "end":
            diary.write(palace, event, known, self._pending)


def denial_of(palace: Palace, event: HookEvent, is_awaited: Callable[[], bool]) -> str | None:
    """Why the command of an event may not run. Guards hold in a pause too, since they record nothing."""
    if not event.command or environment.is_marked(palace.paths, environment.DISABLED, event.conversation):
        return None
    known = conversations.load(palace.paths, inbox.key_of(event.conversation))
    with remote_paths.paths_are(remote=palace.sharing.is_remote):
        project = _folder_of(event, known) or projects.EVERYTHING
        return checking.denial(palace, event.command, event.folder or project, project, is_awaited)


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
    silent = projects.paused_at(db, time)
    was_paused = bool(silent) and projects.is_paused(silent, place, projects.project_of(place))
    return None if was_paused or projects.is_wing_paused(db, wing, folder) else wing
