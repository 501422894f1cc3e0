"""Promise: typed memories, facts and links are undone, backed up, exported and purged like any drawer."""

import gzip
import json
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd import CortexError
from cortexd.common.dates import DAY
from cortexd.history import backup_service
from cortexd.history.rollback import roll_back
from support.harness import files_under, paragraphs, write
from support.in_process import DECIDED, LocalClient, content, history, open_palace, scratch_palace

# Each takes the client, two memories' ids, and a word that nothing else holds.
DECISIONS = [
    lambda c, a, b, word: c.add(f"{word} is in a.py. {paragraphs(20, word)}"),
    lambda c, a, b, word: c.memory_add("task", word, content=f"a.py {paragraphs(20, word)}", tags=["t"]),
    lambda c, a, b, word: c.diary_add(word),
    lambda c, a, b, word: c.memory_update(a, content=word, rationale=f"because of a.py and {word}"),
    lambda c, a, b, word: c.memory_update(a, status=word, tags=[word], wing="other", kind="convention"),
    lambda c, a, b, word: c.memory_remove(a),
    lambda c, a, b, word: c.memory_remove(a, hard=True),
    lambda c, a, b, word: c.memory_decay(days=1),
    lambda c, a, b, word: c.pin(a),
    lambda c, a, b, word: c.memory_link(a, b, "supersedes"),
    lambda c, a, b, word: c.memory_unlink(a, b),
    lambda c, a, b, word: c.memory_extract("Always use npm."),
    lambda c, a, b, word: c.memory_extract(f"We now use {word} instead of npm because it is quick."),
    lambda c, a, b, word: c.kg_add("db", "is", "old"),
    lambda c, a, b, word: c.kg_add("db", "is", "old", valid_from="1900"),
    lambda c, a, b, word: c.kg_invalidate("db", "is", "old", replace=word),
    lambda c, a, b, word: c.evolve("KeyError: 'url'", fix=f"Export {word}."),
    lambda c, a, b, word: c.evolve("KeyError: 'url'", did_not_help=True, conversation=word),
]
STORIES = st.lists(st.tuples(st.sampled_from(DECISIONS), st.integers(0, 9), st.integers(0, 9)), min_size=3, max_size=12)


class Days:
    now = 1_750_000_000

    def __call__(self):
        return self.now


def live(client, clock, story):
    """Yields before each step."""
    opening = [(DECISIONS[0], 0, 0), (DECISIONS[1], 0, 0)]  # so that there is something to edit and to link
    for number, (decide, *picks) in enumerate([*opening, *story]):
        yield
        clock.now += DAY
        ids = [memory["id"] for memory in client.memory_list(stale=True)["results"]] or ["none"]
        with suppress(CortexError):
            decide(client, *(ids[pick % len(ids)] for pick in picks), f"word{number}")


def decided(palace):
    """All rows, without what accesses change."""
    counted = ("accesses", "accessed_at", "fingerprint", "content_hash")
    return [
        {name: value for name, value in row.fields.items() if name not in counted} for row in content(palace, DECIDED)
    ]


def seen(client):
    """All that a user can see."""
    memories = sorted(
        (
            memory | {"accesses": 0, "accessed_at": 0, "freshness": 0}
            for memory in client.memory_list(stale=True)["results"]
        ),
        key=str,
    )
    return (
        memories,
        client.kg_timeline(),
        client.memory_graph()["edges"],
        sorted((d["id"], d["text"]) for d in client.list(stale=True, limit=999)["results"]),
    )


@pytest.fixture(scope="module", autouse=True)
def in_a_project(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(write(tmp_path_factory.mktemp("api") / "a.py", "a = 1").parent)
        yield


@settings(max_examples=50)
@given(STORIES)
def test_undo_walks_back_through_every_state(story):
    with scratch_palace(clock := Days()) as (palace, _):
        client, states = LocalClient(palace), {}
        for _ in live(client, clock, story):
            states.setdefault(len(history(palace)), decided(palace))
        for count in reversed(range(len(history(palace)))):
            client.undo()
            assert decided(palace) == states[count]


@settings(max_examples=30)
@given(STORIES)
def test_a_rollback_restores_each_backup(story):
    with scratch_palace(clock := Days()) as (palace, _):
        client = LocalClient(palace)
        backups = {backup_service.take(palace)["id"]: content(palace) for _ in live(client, clock, story)}
        for backup in list(backups)[::-3]:
            roll_back(palace, backup, dry_run=False)
            assert content(palace) == backups[backup]


@settings(max_examples=50)
@given(STORIES)
def test_an_export_comes_back_equal_and_only_once(story):
    with scratch_palace(clock := Days()) as (palace, folder), closing(open_palace(folder / "other", clock)) as other:
        client, importer = LocalClient(palace), LocalClient(other)
        list(live(client, clock, story))
        exported = client.export(folder / "all.jsonl")
        imported = importer.import_(folder / "all.jsonl")
        assert (imported["drawers"], imported["notices"]) == (exported["drawers"], [])
        assert seen(importer) == seen(client)
        assert importer.import_(folder / "all.jsonl")["operation"] is None
        assert client.import_(folder / "all.jsonl")["operation"] is None


def test_an_older_export_does_not_bring_back_an_edited_note(client, tmp_path):
    note = client.add(paragraphs(30))["id"]
    client.export(tmp_path / "old.jsonl")
    client.memory_update(note, content="Edited.")
    assert client.import_(tmp_path / "old.jsonl")["drawers"] == 0


def test_wings_exported_apart_find_their_link_again(client, tmp_path):
    first, second = (client.memory_add("task", wing, wing=wing)["id"] for wing in ("a", "b"))
    client.memory_link(first, second, "blocked_by")
    with closing(open_palace(tmp_path / "other")) as other:
        importer = LocalClient(other)
        assert "1 link" in importer.import_(client.export(tmp_path / "a.jsonl", wing="a")["path"])["notices"][0]
        importer.import_(client.export(tmp_path / "b.jsonl", wing="b")["path"])
        assert importer.memory_show(first)["links"][0]["to_id"] == second


def test_lines_written_by_hand_are_imported_and_bad_ones_refuse_the_file(client, tmp_path):
    lines = [
        {"type": "memory", "kind": "task", "title": "Ship"},
        {"type": "fact", "subject": "a", "predicate": "is", "object": "b"},
    ]
    backwards = lines[1] | {"valid_from": "2024-01-01", "valid_to": "2023-01-01"}
    with pytest.raises(CortexError, match="line 3: bad fact: valid_to is before valid_from"):
        client.import_(write(tmp_path / "bad.jsonl", "\n".join(map(json.dumps, [*lines, backwards]))))
    good = write(tmp_path / "good.jsonl", "\n".join(map(json.dumps, lines)))
    assert [client.import_(good)["drawers"] for _ in range(2)] == [2, 0]
    assert (client.memory_list(status="open")["total"], len(client.kg_query("a")["facts"])) == (1, 1)


def test_the_markdown_export_has_kinds_status_and_links(client, tmp_path):
    task, fact = client.memory_add("task", "Ship")["id"], client.kg_add("a", "is", "b")["id"]
    client.memory_link(task, fact, "about")
    client.export(tmp_path / "out", markdown=True)
    assert f"## Task (`open`)\n\n- `{task}` about `{fact}`" in (tmp_path / "out" / "api" / "general.md").read_text()
    assert "> a is b" in (tmp_path / "out" / "api" / "facts.md").read_text()


def traces(palace, word):
    files = files_under(palace.paths.data).items()
    return [path for path, data in files if word.encode() in (gzip.decompress(data) if path.suffix == ".gz" else data)]


@pytest.mark.parametrize("history_is_kept", [True, False])
@pytest.mark.parametrize("by", ["id", "passage", "wing"])
def test_a_purge_erases_every_version_of_a_memory(client, palace, project, by, history_is_kept):
    write(project / "quokka.py", "a = 1")
    kept = client.memory_add("task", "Stays", wing="other")["id"]
    note = client.add(paragraphs(30, "quokka") + "See quokka.py")["id"]
    client.memory_link(kept, note, "about")
    backup_service.take(palace)
    client.memory_update(note, title="The quokka", status="quokka", content=paragraphs(25, "older quokka"))
    backup_service.take(palace)
    client.memory_update(note, content=paragraphs(20, "newer quokka"), rationale="quokka.py")
    if not history_is_kept:
        with palace.store.write() as db:
            db.execute("DELETE FROM operations")
    passage = client.list(wing="api")["results"][-1]["id"]
    client.forget(**{"id": {"id": note}, "passage": {"id": passage}, "wing": {"wing": "api"}}[by], purge=True)
    assert traces(palace, "quokka") == []
    assert backup_service.verify(palace.paths, palace.backups, None, print)["ok"]
    roll_back(palace, palace.backups.ids()[0], dry_run=False)
    assert [memory["id"] for memory in client.memory_list()["results"]] == [kept]


def test_a_purge_erases_a_fact_and_an_extracted_passage(client, palace, tmp_path):
    fact = client.kg_add("quokka", "is", "hidden")["id"]
    [said] = client.memory_extract("The quokka says hello. Always use tabs.", conversation="c")["statements"]
    backup_service.take(palace)
    client.export(tmp_path / "before.jsonl")
    client.kg_invalidate("quokka", "is", "hidden")
    for its_id in (fact, said["id"]):
        client.forget(its_id, purge=True)
    assert client.import_(tmp_path / "before.jsonl")["left_out"] == 2
    assert traces(palace, "quokka") == []


def test_a_purge_leaves_other_memories_whole_and_names_them(client):
    long = client.memory_add("memory", "Parts", content=paragraphs(30))["id"]
    copy = client.add(client.list()["results"][-1]["text"])["id"]
    assert long in client.forget(copy, purge=True)["notices"][0]
    assert client.memory_show(long)["content"] == paragraphs(30).strip()
    first, second = client.memory_extract("Always use tabs because they align. Never log tokens.")["statements"]
    client.forget(first["id"], purge=True)
    assert client.memory_show(second["id"])["origin"]["passage"] == "Never log tokens."
