"""Promise: a MemPalace arrives whole, and is left as it was. The real package made the fixtures."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import datetime

import pytest

from cortexd.common.errors import CortexError
from scripts.build_mempalace_fixture import FIXTURE, LONG_NOTE, STEPS, WRITTEN_AT
from support.harness import files_under, write
from support.in_process import content
from support.transcripts import BEGAN


@pytest.fixture(autouse=True)
def in_the_fixtures_time_zone():
    """MemPalace stores local dates with no zone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def theirs(tmp_path, request):
    return shutil.copytree(FIXTURE / getattr(request, "param", "chroma"), tmp_path / ".config/mempalace/palace")


def seconds(drawer):
    return datetime.fromisoformat(drawer["timestamp"]).timestamp()


def words(drawers):
    return " ".join(drawer["text"] for drawer in drawers).split()


@pytest.mark.parametrize("theirs", ["chroma", "sqlite_exact"], indirect=True)
def test_drawers_wings_rooms_dates_and_facts_arrive(palace, client, theirs):
    before = files_under(theirs)
    result = client.import_(theirs, made_by="mempalace")
    assert files_under(theirs) == before

    def drawers(**filters):
        return client.list(limit=999, **filters)["results"]

    guide = drawers(wing="releases")
    assert words(guide) == " ".join(["# Releasing", *STEPS]).split()
    assert {(seconds(d), d["heading"], os.path.basename(d["source"])) for d in guide} == {
        (WRITTEN_AT, "Releasing", "guide.md")
    }
    assert words(drawers(wing="billing", room="findings")) == LONG_NOTE.split()
    assert drawers(room="decisions")[0]["text"].endswith("app:[REDACTED]@db/x.")
    [chat] = drawers(wing="chats")
    assert (chat["kind"], seconds(chat)) == ("conversation", BEGAN + 120)
    [diary] = client.memory_list(kind="diary")["results"]
    assert (diary["wing"], diary["content"]) == ("wing_builder", "Finished the tax rounding today.")

    def runs_on(day):
        return [f["object"] for f in client.kg_query("billing api", as_of=day)["facts"] if f["predicate"] == "runs_on"]

    assert (runs_on("2022-12-31"), runs_on("2024-02-29T23:00"), runs_on("2024-03-01")) == (
        [],
        ["MySQL"],
        ["Postgres 16"],
    )
    [owner] = client.kg_timeline("Payments")["facts"]
    assert datetime.fromisoformat(owner["valid_to"]) == datetime.fromisoformat("2024-05-01T12:00:00Z")

    assert not any(
        b"not-a-real-1" in data or b"hidden remark" in data for data in files_under(palace.paths.data).values()
    )
    again = client.import_(theirs, made_by="mempalace")
    assert (again["drawers"], again["present"]) == (0, result["drawers"])
    client.undo(result["operation"])
    assert drawers() == []


def test_the_config_folder_leads_to_a_palace_and_facts_that_lie_apart(tmp_path, client, theirs):
    (tmp_path / ".mempalace").mkdir()
    for path in theirs.glob("knowledge_graph*"):
        path.rename(tmp_path / ".mempalace" / path.name)
    assert ".mempalace" in client.import_(theirs.parent, made_by="mempalace")["notices"][-1]
    assert len(client.kg_timeline()["facts"]) == 3
    write(theirs.parent / "config.json", json.dumps({"palace_path": str(theirs.rename(tmp_path / "moved"))}))
    assert client.import_(theirs.parent, made_by="mempalace")["present"] > 3


def test_odd_rows_lose_no_text(client, theirs):
    with closing(sqlite3.connect(theirs / "chroma.sqlite3")) as db, db:
        db.execute("DELETE FROM embedding_metadata WHERE key IN ('wing', 'chunk_index', 'source_mtime')")
        db.execute("UPDATE embedding_metadata SET string_value = 'soon' WHERE key = 'filed_at'")
    with closing(sqlite3.connect(theirs / "knowledge_graph.sqlite3")) as db, db:
        db.execute("UPDATE triples SET valid_to = '2001-01-01' WHERE valid_from = '2023-01-01'")
    client.import_(theirs, made_by="mempalace")
    everything = " ".join(drawer["text"] for drawer in client.list(limit=999)["results"])
    assert all(step in everything for step in STEPS)
    assert "MySQL from 2023-01-01 until 2001-01-01" in everything


def test_the_files_themselves_take_over_from_their_imported_drawers(client, theirs, notes, stored):
    with closing(sqlite3.connect(theirs / "chroma.sqlite3")) as db, db:
        db.execute(
            "UPDATE embedding_metadata SET string_value = ? WHERE string_value LIKE '%guide.md'", [f"{notes}/g.md"]
        )
    client.import_(theirs, made_by="mempalace")
    client.mine(write(notes / "g.md", STEPS[0]))
    client.import_(theirs, made_by="mempalace")
    assert [text for text in stored() if "Step" in text] == STEPS[:1]


def test_what_is_no_sound_mempalace_is_refused_and_changes_nothing(palace, client, theirs, notes):
    before = content(palace)
    with pytest.raises(CortexError, match="no MemPalace"):
        client.import_(notes, made_by="mempalace")
    with pytest.raises(CortexError, match="--from mempalace"):
        client.import_(theirs)
    os.truncate(theirs / "chroma.sqlite3", 50_000)
    with pytest.raises(CortexError, match="damaged"):
        client.import_(theirs, made_by="mempalace")
    assert (content(palace), os.path.exists(palace.paths.import_scratch)) == (before, False)


def test_the_command_makes_it_searchable_by_meaning(cortex, theirs):
    assert cortex.json("import", "--from", "mempalace", theirs)["embedded"] > 5
    assert "Postgres at" in cortex.top("which database holds the bills?", kind="memory")["text"]
    assert cortex.json("health")["ok"]
