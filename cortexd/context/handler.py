"""Applies one event of one conversation."""

import sqlite3
from collections.abc import Callable

from cortexd.agents import environment
from cortexd.common import remote_paths
from cortexd.context import conversations, diary, inject
from cortexd.context.capture import Listener
from cortexd.context.conversations import Conversation
from cortexd.context.hook_events import Event
from cortexd.context.inject import Message
from cortexd.context.recent_turns import Overheard
from cortexd.evolution import service
from cortexd.evolution.learning import Sighting
from cortexd.mining import projects
from cortexd.palace import Palace


class Follower:
    """One conversation. Its events must come one at a time, and in their order."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._overheard = Overheard()

    def take(self, palace: Palace, event: Event, its_id: str, time: int, is_awaited: Callable[[], bool]) -> str:
        """What to tell the agent. Nothing counts as told unless the hook is still waiting."""
        known = conversations.load(palace.places, self._key)
        if its_id in known.events or environment.is_marked(palace.places, environment.DISABLED, event.conversation):
            return ""
        if event.moment == "start" and event.wipes_context:
            known.told = []
        with remote_paths.paths_are(remote=palace.sharing.is_remote):
            folder = _folder_of(event, known)
            with palace.store.read() as db:
                wing = _wing_unless_paused(db, folder, time)
            message = self._apply(palace, event, known, wing, folder, time, is_awaited()) if wing else Message()
        is_delivered = is_awaited()
        if is_delivered:
            known.told += message.marks
        if event.moment == "start" or (event.moment == "prompt" and event.asked and is_delivered):
            known.missed_its_start = not is_delivered
        known.events.append(its_id)
        conversations.save(palace.places, self._key, known)
        return message.text if is_delivered else ""

    def _apply(
        self,
        palace: Palace,
        event: Event,
        known: Conversation,
        wing: str,
        folder: str | None,
        time: int,
        is_awaited: bool,
    ) -> Message:
        self._overheard.add(event, time, folder)
        if event.step:
            where = event.folder and remote_paths.resolved(event.folder)
            seen = Sighting(event.step, event.conversation, event.agent, where, folder, time, is_awaited)
            return inject.on_a_failure(event, known, service.observe(palace, seen)["matches"])
        if event.moment == "start" and is_awaited:
            return inject.at_the_start(palace, event, known, wing)
        if event.moment == "prompt" and event.asked and is_awaited:
            return inject.on_a_prompt(palace, event, known, wing)
        if event.moment in ("pause", "end"):
            Listener(palace, event, known, self._overheard).extract()
        if event.moment == "end":
            diary.write(palace, event, known, self._overheard)
        return Message()


def _folder_of(event: Event, known: Conversation) -> str | None:
    """As in a transcript, an agent that steps outside any repository still works on the project where it began."""
    folder = (named := event.project or event.folder) and remote_paths.resolved(named)
    known.first_folder = known.first_folder or folder
    return folder if folder and (event.project or projects.checkout_of(folder)) else known.first_folder


def _wing_unless_paused(db: sqlite3.Connection, folder: str | None, time: int) -> str | None:
    wing, place = projects.wing_for(db, None, folder, claim=False), folder or projects.EVERYTHING
    silent = projects.silent_at(db, time)
    was_paused = bool(silent) and projects.is_paused(silent, place, projects.project_of(place))
    return None if was_paused or projects.is_wing_paused(db, wing, folder) else wing
