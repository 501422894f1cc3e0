"""Takes hook events: each once, and those of a conversation in their order.

An event that needs no answer goes into the inbox, beside those that came while the daemon was down. A thread works
that off, so a long transcript holds up no agent.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import structlog

from cortexd import wire
from cortexd.agents import inbox, records
from cortexd.agents.event import HookEvent
from cortexd.common import tallies
from cortexd.common.errors import CortexError
from cortexd.context.handler import HookHandler, denial_of
from cortexd.palace import Palace
from cortexd.store import disk_reserve

log = structlog.get_logger()

_LOOK_SECONDS = 2
_LONGEST_RETRY_SECONDS = 5
_WAIT_FOR_THE_DIARY_SECONDS = 0.5
_REPLY_SECONDS = 0.02
_MAX_HANDLERS = 200
_WORTH_A_RETRY = ("storage", "unavailable", "damaged", "newer_format")


class _LockedHandler(NamedTuple):
    lock: threading.Lock
    handler: HookHandler


class HookEventQueue:
    def __init__(self, palace: Palace) -> None:
        self._palace = palace
        self._handlers: dict[str, _LockedHandler] = {}
        """Each conversation's handler, the least recently used first."""
        self._unwritten: deque[inbox.QueuedEvent] = deque()
        """Events for which the disk has had no room so far."""
        self._writing = threading.Lock()
        self._failing: set[str] = set()
        self._changed = threading.Condition()
        self._has_work = False
        self._is_working = False
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="hooks", daemon=True)

    def start(self) -> None:
        self._has_work = True
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        if self._thread.is_alive():
            self._thread.join()
        if self._unwritten:
            disk_reserve.release_if_needed(self._palace.paths)
            self._write_down()

    def pending(self) -> int:
        return len(self._unwritten) + sum(map(len, inbox.waiting(self._palace.paths).values()))

    def submit(
        self, record: dict[str, Any], event_id: str, until: float | None, kept_since: float | None = None
    ) -> wire.Hooked:
        """Handles or queues an event, and returns what to tell the agent."""
        event, now = records.read(record, event_id), min(kept_since or math.inf, time.time())
        if event is None:
            tallies.add(self._palace.paths, tallies.skipped_events(records.agent_of(record).name))
            return {"text": ""}
        if event.moment == "call" and not event.file:
            return self._check(event, until, is_late=bool(kept_since))
        if kept_since or event.moment in ("pause", "end"):
            self._unwritten.append(inbox.QueuedEvent(record, event_id, now))
            self._write_down()
            with self._changed:
                self._has_work = True
                self._changed.notify_all()
            return {"text": ""}
        if event.moment == "start":  # after /clear, the last conversation has ended only just now
            with self._changed:
                self._changed.wait_for(lambda: not (self._has_work or self._is_working), _WAIT_FOR_THE_DIARY_SECONDS)
        entry = self._handler_for(key := inbox.key_of(record[records.CONVERSATION]))
        with entry.lock:
            self._catch_up(key, entry.handler)
            return {"text": entry.handler.handle(self._palace, event, event_id, int(now), _waits_until(until))}

    def _write_down(self) -> None:
        with self._writing, suppress(CortexError):
            while self._unwritten:
                inbox.put(self._palace.paths, self._unwritten[0])
                self._unwritten.popleft()

    def _check(self, event: HookEvent, until: float | None, *, is_late: bool) -> wire.Hooked:
        """Checks a command at once, ahead of its conversation's other events."""
        if is_late:
            tallies.add(self._palace.paths, tallies.UNCHECKED)
        reason = None if is_late else denial_of(self._palace, event, _waits_until(until))
        return {"text": reason, "deny": True} if reason else {"text": ""}

    def _handler_for(self, key: str) -> _LockedHandler:
        with self._changed:
            entry = self._handlers.pop(key, None) or _LockedHandler(threading.Lock(), HookHandler(key))
            self._handlers[key] = entry
            if len(self._handlers) > _MAX_HANDLERS:
                del self._handlers[next(iter(self._handlers))]
            return entry

    def _catch_up(self, key: str, handler: HookHandler) -> bool:
        """Handles a conversation's queued events. Returns False if one must wait for the disk, or an upgrade."""
        for path in inbox.waiting(self._palace.paths).get(key, ()):
            if self._stopping:
                break
            try:
                if (kept := inbox.read(path)) and (event := records.read(kept.event, kept.id)):
                    handler.handle(self._palace, event, kept.id, int(kept.time), lambda: False)
            except Exception as error:
                is_expected = isinstance(error, CortexError)
                if path not in self._failing:
                    log.warning("hook_event_failed", cause=type(error).__name__, exc_info=not is_expected)
                if isinstance(error, CortexError) and error.reason in _WORTH_A_RETRY:
                    self._failing.add(path)
                    return False
            self._failing.discard(path)
            inbox.discard(path)
        return True

    def _run(self) -> None:
        seconds = _LOOK_SECONDS  # a hook may leave its event just after we have started
        while self._await_work(seconds):
            seconds = _LOOK_SECONDS if self._work_off() else min(2 * seconds, _LONGEST_RETRY_SECONDS)

    def _await_work(self, seconds: float) -> bool:
        with self._changed:
            self._is_working = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._has_work or self._stopping, seconds)
            self._has_work, self._is_working = False, True
            return not self._stopping

    def _work_off(self) -> bool:
        is_done = True
        self._write_down()
        try:
            inbox.adopt_drafts(self._palace.paths)
            for key in inbox.waiting(self._palace.paths):
                entry = self._handler_for(key)
                with entry.lock:
                    is_done &= self._catch_up(key, entry.handler)
        except OSError as error:
            log.warning("hook_inbox_unusable", cause=error.strerror)
            return False
        return is_done


def _waits_until(until: float | None) -> Callable[[], bool]:
    return lambda: until is None or time.time() + _REPLY_SECONDS < until
