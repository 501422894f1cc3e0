"""Helpers for tests that open a palace in their own process."""

import json
import os
import shutil
import sqlite3
import tempfile
import uuid
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from cortexd import Client
from cortexd.agents import inbox, records
from cortexd.common import progress
from cortexd.common.dates import DAY
from cortexd.common.paths import PalacePaths
from cortexd.common.settings import Settings
from cortexd.context.handler import HookHandler
from cortexd.context.transcript_learning import learn_from_transcript
from cortexd.daemon.call import invoke
from cortexd.daemon.methods import METHODS
from cortexd.dmn.jobs import health
from cortexd.dmn.runner import Runner
from cortexd.history import listing
from cortexd.memories import recall
from cortexd.palace import Palace
from cortexd.store import rows
from cortexd.store.database import migrate
from cortexd.store.migrations import MIGRATIONS
from cortexd.sync.syncer import Syncer
from support.harness import write

DECIDED = (
    "commit_files",
    "dismissals",
    "documents",
    "drawers",
    "facts",
    "fades",
    "file_edits",
    "fixes",
    "folds",
    "forgotten",
    "former_wings",
    "guards",
    "links",
    "memories",
    "named_files",
    "occurrences",
    "patterns",
    "pauses",
    "silences",
    "sources",
    "tombstones",
    "unlinked",
    "work_steps",
)


class Clock:
    now = 1_750_000_000.0

    def __call__(self):
        return self.now


def pass_days(palace, clock, days):
    """Moves the clock as time does, with the palace in use. To set it at once would be a jump."""
    for step in [0, *[DAY] * int(days), days % 1 * DAY]:
        clock.now += step
        with palace.store.write():
            pass


def open_palace(home, *clock):
    paths = PalacePaths(home)
    paths.create()
    return Palace(paths, Settings(), learn_from_transcript, *clock)


def folder_for_a_palace():
    """In memory where there is room, since a palace syncs its files at each write."""
    has_room = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2**30
    return tempfile.TemporaryDirectory(dir="/dev/shm" if has_room else None)


@cache
def _empty_store():
    """To copy it is quicker than to run every migration."""
    with closing(sqlite3.connect(":memory:")) as db:
        migrate(db, MIGRATIONS)
        return db.serialize()


def prepare_store(home):
    write(Path(home, "cortex.db"), _empty_store())


@contextmanager
def scratch_palace(*clock):
    """For property tests, which need a new one for each example. Gives the palace and an empty folder."""
    with folder_for_a_palace() as home, tempfile.TemporaryDirectory() as scratch:
        prepare_store(home)
        with closing(open_palace(home, *clock)) as palace:
            yield palace, Path(scratch).resolve()


def syncer_of(palace):
    """A palace has one, whatever the number of its clients. Its thread is not started."""
    return vars(palace).setdefault("syncer", Syncer(palace))


class LocalClient(Client):
    """The real `Client` and method table with no socket between them, for tests that move the clock."""

    def __init__(self, palace):
        super().__init__(palace.paths.data, autostart=False)
        self.services = SimpleNamespace(
            palace=palace,
            paths=palace.paths,
            backups=palace.backups,
            dmn=Runner(),
            sync=syncer_of(palace),
            damage=lambda: None,
            days_ago=palace.store.days_ago,
            health=lambda: health.of_sound_store(
                palace, syncer_of(palace), watcher_alive=True, dmn_running=bool(self.services.dmn.running)
            ),
        )

    def _connect(self):
        return SimpleNamespace(call=self._call, is_open=lambda: True, close=lambda: None)

    def _call(self, method, params, *_):
        result = invoke(self.services, METHODS[method], progress.Caller(), json.loads(json.dumps(params)))
        return json.loads(json.dumps(result))


def run_dmn(palace, name=None):
    """A schedule, a job, or else what is due. Gives the record of each job, by its name."""
    result = LocalClient(palace).dmn_run(name, due=not name)
    return {job["job"]: job for run in result["runs"] for job in run["jobs"]}


def add(palace, text, wing="w"):
    return recall.add(palace, text, folder=None, wing=wing, room=None, tags=["t"], importance=0.123456)


def history(palace):
    return listing.history(palace, None, None, slice(None))["operations"]


def content(palace, tables=(*DECIDED, "wings")):
    """Every row of these tables, once the store has passed its own check."""
    palace.store.check()
    with palace.store.read() as db:
        return [row for table in tables for row in rows.read_table(db, table)]


class HookSession:
    """One conversation's hook events, applied in this process. Each method gives what the agent was told."""

    def __init__(self, palace, folder, transcript=None, **common):
        self.palace, self.id = palace, uuid.uuid4().hex
        self._common = {"session_id": self.id, "cwd": str(folder), "transcript_path": str(transcript or ""), **common}
        self._handler = HookHandler(inbox.key_of(self.id))

    def send(self, name, **fields):
        event = records.read({**self._common, "hook_event_name": name, **fields}, its_id := uuid.uuid4().hex)
        return self._handler.handle(self.palace, event, its_id, self.palace.store.now(), lambda: True)

    def start(self):
        return self.send("SessionStart", source="startup")

    def say(self, prompt, answer="Done.", **fields):
        return self.send("UserPromptSubmit", prompt=prompt, **fields) + self.send("Stop", last_assistant_message=answer)

    def run(self, command, error=None, **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, **fields}
        return self.send("PostToolUseFailure", **call, error=error) if error else self.send("PostToolUse", **call)

    def run_printing(self, command, output):
        """A command whose line exits with 0."""
        return self.run(command, tool_response={"stdout": output, "stderr": ""})

    def call(self, tool, error=None, **given):
        fields = {"tool_name": tool, "tool_input": given} | ({"error": error} if error else {})
        return self.send("PostToolUseFailure" if error else "PostToolUse", **fields)

    def edit(self, path, old, new, **fields):
        given = {"file_path": str(path), "old_string": old, "new_string": new}
        return self.send("PostToolUse", tool_name="Edit", tool_input=given, **fields)

    def end(self):
        return self.send("SessionEnd")


def told_in(palace, folder, *prompts):
    """All that a new conversation is told at its start, and on these prompts."""
    session = HookSession(palace, folder)
    return session.start() + "".join(session.send("UserPromptSubmit", prompt=prompt) for prompt in prompts)
