"""Hands an event to a team's daemon. One that does not get there is kept, and a later hook sends it."""

import os
import threading
import time
from contextlib import suppress
from functools import partial

from cortexd.agents import inbox, records
from cortexd.client.team_connection import TeamConnection
from cortexd.common import checkouts
from cortexd.common.errors import CortexError
from cortexd.common.limits import MAX_EVENT_FIELD_CHARS
from cortexd.common.paths import PalacePaths
from cortexd.common.team_link import TeamLink
from cortexd.hooks import REFUSED_FOR_GOOD, fallback

_OTHERS_SENT = 50
_SECONDS_AFTER_SILENCE = 15
"""How long not to try after a silent daemon. Off the network, each hook would wait out its deadline."""


class Delivery:
    def __init__(
        self, paths: PalacePaths, link: TeamLink, event: dict[str, object], event_id: str, until: float
    ) -> None:
        self._link, self._id, self._until = link, event_id, until
        self._outbox = PalacePaths(paths.team_outbox)
        self._silence = os.path.join(paths.team_outbox, "silence")
        self._event = _for_another_machine(event)
        self._is_connected = False
        self._answer: dict[str, object] | None = None

    def answer(self) -> dict[str, object]:
        """Sends the event, and returns the daemon's answer."""
        began = time.time()
        # In a thread, since no signal interrupts the look-up of a host's name.
        sending = threading.Thread(target=self._send, daemon=True)
        if not self._was_just_silent():
            sending.start()
            sending.join(max(self._until - began, 0))
        if (answer := self._answer) is None:
            self._outbox.create()
            put = partial(fallback.has_put, self._outbox, inbox.QueuedEvent(self._event, self._id, began))
            if not put():
                fallback.keep_trying(put)
            if sending.is_alive() and not self._is_connected:
                open(self._silence, "w").close()
        return answer or {}

    def _was_just_silent(self) -> bool:
        with suppress(OSError):
            return abs(time.time() - os.stat(self._silence).st_mtime) < _SECONDS_AFTER_SILENCE
        return False

    def _send(self) -> None:
        with suppress(Exception):  # nothing may be printed
            self._connection, self._is_connected = TeamConnection(self._link), True
            # Before a call the agent waits, and no earlier event bears on the answer.
            earlier, others = ([], []) if records.moment_of(self._event) == "call" else self._kept()
            self._send_kept(earlier)
            self._answer = self._ask({"event": self._event, "id": self._id, "seconds": self._until - time.time()})
            self._send_kept(others[:_OTHERS_SENT])

    def _kept(self) -> tuple[list[str], list[str]]:
        """The queued events of this conversation, which must go first, and those of others."""
        waiting = inbox.waiting(self._outbox)
        earlier = waiting.pop(inbox.key_of(self._event[records.CONVERSATION]), [])
        return earlier, [path for paths in waiting.values() for path in paths]

    def _send_kept(self, paths: list[str]) -> None:
        for path in paths:
            if kept := inbox.read(path):
                self._ask({"event": kept.event, "id": kept.id, "happened_at": kept.time})
            inbox.discard(path)

    def _ask(self, params: dict[str, object]) -> dict[str, object]:
        try:
            return dict(self._connection.call("hook", params, None))
        except CortexError as error:
            if error.reason not in REFUSED_FOR_GOOD:
                raise
        return {}


def _for_another_machine(event: dict[str, object]) -> dict[str, object]:
    """An event for a team's daemon: masked, and with the repository that it cannot read from this disk."""
    left_out = "" if records.may_hide_a_failure(event) else records.OUTPUT
    sent: dict[str, object] = inbox.masked(records.without_private_edit(event), MAX_EVENT_FIELD_CHARS, "", left_out)
    sent.pop(records.TRANSCRIPT, None)
    if isinstance(folder := event.get(records.FOLDER), str) and os.path.isabs(folder) and "\0" not in folder:
        sent[records.FOLDER] = folder = os.path.realpath(folder)
        sent["project"] = checkouts.repository_around(folder)
    return sent
