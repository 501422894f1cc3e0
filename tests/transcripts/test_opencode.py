"""Promise: OpenCode's database is read as it grows, conversation by conversation, and is never written to."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from support.harness import eventually, files_under, git, write

ERROR = "ModuleNotFoundError: No module named 'yaml'"
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, permission TEXT, time_created INTEGER);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT, data TEXT);
"""


class Database:
    def __init__(self, path, now):
        self.path, self.now, self.count = path, now, 0
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript(SCHEMA)

    def message(self, folder, role, part, *, is_over=True):
        """Each folder has one session."""
        self.count += 1
        name, created = f"msg_{self.count:04}", int(self.now() * 1000) + self.count
        info = {"role": role, "time": {"created": created, **({"completed": created} if is_over else {})}}
        part = {"type": "text", "text": part} if isinstance(part, str) else part
        self.db.execute("INSERT OR IGNORE INTO session VALUES (?1, NULL, ?1, NULL, 0)", [str(folder)])
        self.db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", [name, str(folder), created, json.dumps(info)])
        self.db.execute("INSERT INTO part VALUES (?1, ?1, ?2, ?3)", [name, str(folder), json.dumps(part)])
        return name

    def run(self, folder, command, code=0, output=""):
        state = {"status": "completed", "input": {"command": command}, "output": output, "metadata": {"exit": code}}
        self.message(folder, "assistant", {"type": "tool", "tool": "bash", "callID": f"c{self.count}", "state": state})


@pytest.fixture
def database(notes, palace):
    database = Database(notes / "opencode.db", palace.store.now)
    with closing(database.db):
        yield database


def said(client):
    return sorted(one["text"] for one in client.search("carts till secret MongoDB Postgres", limit=50)["results"])


def test_a_watched_database_is_followed_while_opencode_has_it_open(cortex, notes):
    database = Database(notes / "opencode.db", time.time)
    cortex.client.watch(notes)
    for count, text in enumerate(["Rename the carts", "Now the till"], 1):
        database.message("/srv/shop", "user", text)
        eventually(lambda count=count: len(cortex.texts(kind="conversation")) == count)
    database.db.close()


def test_a_closed_database_stays_as_it_is(client, database, notes):
    database.message("/srv/shop", "user", "Rename the carts")
    database.db.close()
    before = files_under(notes)
    assert (client.mine(notes)["wings"], files_under(notes)) == (["shop"], before)


def test_an_answer_is_read_once_it_is_whole(client, database):
    name = database.message("/srv/shop", "assistant", "The carts", is_over=False)
    database.message("/srv/blog", "user", "Open the till")
    client.mine(database.path)
    database.db.execute("UPDATE part SET data = replace(data, 'carts', 'carts are renamed') WHERE id = ?", [name])
    database.db.execute("UPDATE message SET data = json_set(data, '$.time.completed', 1) WHERE id = ?", [name])
    client.mine(database.path)
    assert said(client) == ["Assistant: The carts are renamed", "User: Open the till"]


def test_the_work_of_one_session_is_no_part_of_anothers_fix(client, database, project):
    (other := project / "api").mkdir()
    database.run(project, "pytest", 1, ERROR)
    database.run(other, "pip install requests")
    client.mine(database.path)
    database.run(project, "pip install pyyaml")
    database.run(project, "pytest")
    client.mine(database.path)
    assert [one["fix"] for one in client.evolve_review()["patterns"]] == ["Run `pip install pyyaml`"]


def test_what_an_undo_deletes_is_taken_back(client, database, project):
    database.message("/srv/blog", "user", "Open the till")
    name = database.message(project, "user", "We decided to store carts in MongoDB")
    client.mine(database.path)
    assert "MongoDB" in client.context()["text"]
    database.db.execute("DELETE FROM message WHERE id = ?", [name])
    database.message(project, "user", "We decided to use Postgres")
    client.mine(database.path)
    assert ["MongoDB" in client.context()["text"], "Postgres" in client.context()["text"]] == [False, True]
    assert {"User: Open the till", "User: We decided to use Postgres"} <= {*said(client)}


def test_a_pause_holds_up_no_other_project_and_what_was_said_in_it_stays_out(
    client, clock, database, project, tmp_path
):
    git(blog := tmp_path / "blog", "init")
    database.message(project, "user", "Rename the carts")
    clock.now += 60
    client.pause(project)
    database.message(project, "user", "A secret plan")
    database.message(blog, "user", "Open the till")
    client.mine(database.path)
    assert said(client) == ["User: Open the till"]
    clock.now += 60
    client.resume(project)
    client.mine(database.path)
    assert said(client) == ["User: Open the till", "User: Rename the carts"]


@pytest.mark.parametrize(("content", "reason"), [(b"", "no conversations"), (b"not a database" * 99, "SQLite says")])
def test_another_file_of_that_name_is_skipped_with_the_reason(client, notes, content, reason):
    assert reason in client.mine(write(notes / "opencode.db", content))["skipped"][0]["reason"]


def test_an_export_reads_like_the_database(client, notes):
    parts = [{"type": "text", "text": "Rename the carts"}, {"type": "text", "text": "A secret", "synthetic": True}]
    message = {"info": {"id": "msg_1", "role": "user", "time": {"created": 1776105641967}}, "parts": parts}
    export = {"info": {"id": "ses_1", "directory": "/srv/shop"}, "messages": [message]}
    assert client.mine(write(notes / "export.json", json.dumps(export, indent=2)))["wings"] == ["shop"]
    assert said(client) == ["User: Rename the carts"]
