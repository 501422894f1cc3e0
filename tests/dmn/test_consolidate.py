"""Promise: copies are one result that keeps every origin, and nothing is lost by that."""

import pytest

from cortexd.common.dates import DAY
from cortexd.dmn.jobs import consolidate
from support.harness import paragraphs, write
from support.in_process import run_dmn

SAID = "Run the migrations before each deploy, or the workers crash on their first job."
AGAIN = "Note: run migrations before every deploy, or workers crash on their first job"


def found(client, query="migrations deploy", **options):
    return client.search(query, **options)["results"]


def contradictions(client):
    client.dmn_run("report")
    return next(section for section in client.report()["sections"] if section["name"] == "contradictions")["items"]


@pytest.fixture
def copies(palace, client, notes, mine):
    """Two files and a note, folded. Gives the note's id."""
    write(notes / "a.md", SAID)
    write(notes / "ops" / "b.md", SAID.upper())
    mine(notes, watch=True, wing="api")
    added = client.add(AGAIN, wing="api", tags=["ops"])["id"]
    assert len(found(client)) == 3
    assert run_dmn(palace, "consolidate")["consolidate"]["changed"] == 3
    return added


def test_copies_are_one_result_with_every_origin(client, copies, notes):
    [hit] = found(client)
    ids = {drawer["id"] for drawer in client.list()["results"]}
    assert (hit["copies"], {origin["id"] for origin in hit["origins"]}) == (3, ids)
    assert {str(notes / "a.md"), str(notes / "ops" / "b.md")} < {origin["source"] for origin in hit["origins"]}
    assert client.get(copies)["origins"][0]["id"] == copies
    assert len(found(client, fold=False)) == 3


def test_a_filter_finds_the_copy_that_passes_it(client, copies, notes):
    assert [hit["id"] for hit in found(client, tags=["ops"])] == [copies]
    assert [hit["text"] for hit in found(client, source=notes / "a.md")] == [SAID]
    assert [hit["text"] for hit in found(client, room="ops")] == [SAID.upper()]


@pytest.mark.parametrize("way", ["edit", "delete", "forget", "update", "purge", "retire"])
def test_losing_one_origin_leaves_the_others(palace, client, copies, notes, way):
    {
        "edit": lambda: write(notes / "a.md", "Something else."),
        "delete": (notes / "a.md").unlink,
        "forget": lambda: client.forget(copies),
        "update": lambda: client.memory_update(copies, content="Something else."),
        "purge": lambda: client.forget(copies, purge=True),
        "retire": lambda: client.memory_remove(copies),
    }[way]()
    client.remine()
    for _ in ("at once", "after the next night"):
        assert [hit["copies"] for hit in found(client)] == [2]
        assert len(found(client, "something else")) == (way in ("edit", "update"))
        run_dmn(palace, "nightly")


def test_forgetting_one_copy_names_the_others(client, copies):
    assert "2 other drawers" in client.forget(copies)["notices"][0]
    client.undo()
    assert [hit["copies"] for hit in found(client)] == [3]


def test_an_undone_fold_stays_undone(palace, client, copies):
    client.undo()
    run_dmn(palace, "nightly")
    assert len(found(client)) == 3


def test_a_fold_does_not_block_the_undo_of_an_add(client, copies):
    client.undo(next(entry["id"] for entry in client.history()["operations"] if entry["kind"] == "add"))
    assert [hit["copies"] for hit in found(client)] == [2]


def test_a_later_copy_joins_and_other_wings_do_not(palace, client, copies):
    client.add(SAID, wing="api")
    client.add(SAID, wing="web")
    assert run_dmn(palace, "consolidate")["consolidate"]["changed"] == 1
    assert sorted((hit["wing"], hit["copies"]) for hit in found(client)) == [("api", 4), ("web", 1)]


def test_hundreds_of_copies_do_not_push_other_results_out(palace, client, notes, mine):
    for number in range(200):
        write(notes / f"{number}.md", SAID)
    write(notes / "other.txt", "A deploy takes ten minutes, and much longer when the old image has to be built anew.")
    mine(notes)
    run_dmn(palace, "consolidate")
    assert [(hit["copies"], len(hit["origins"])) for hit in found(client)] == [(200, 10), (1, 0)]


def test_what_only_looks_the_same_stays_apart(palace, client, read):
    read(
        "api.md",
        "# Name\n\nAbout it.\n\n" + "x " * 480 + "\n\nRequired: yes\n\n# Size\n\n" + "y " * 490 + "\n\nRequired: yes",
    )
    for status in ("open", "done"):
        client.memory_add("task", "Renew the certificate", status=status)
    for year in ("2020", "2024"):
        client.kg_add("Ana", "leads", "billing", valid_from=year, valid_to=str(int(year) + 1))
    run_dmn(palace, "consolidate")
    for query in ("required", "certificate", "billing"):
        assert [hit["copies"] for hit in found(client, query)] == [1, 1]


def test_a_decision_that_came_back_is_not_hidden_by_its_superseded_copy(palace, client, clock):
    ids = []
    for title in ("We keep sessions in Redis", "We keep sessions in Postgres", "We keep sessions in Redis"):
        clock.now += DAY
        ids.append(client.memory_add("decision", title)["id"])
        if len(ids) > 1:
            client.memory_link(ids[-1], ids[-2], "supersedes")
    run_dmn(palace, "consolidate")
    assert [hit["id"] for hit in found(client, "sessions")] == [ids[2], ids[1]]
    assert contradictions(client) == []


@pytest.mark.parametrize(
    ("newer", "words"),
    [
        ("The gateway in Dublin retries a payment 5 times.", "number: `3` against `5`"),
        ("The gateway in Paris retries a payment 3 times.", "name: `dublin` against `paris`"),
        ("The gateway in Dublin never retries a payment 3 times.", "negation: `never`"),
    ],
)
def test_a_reversal_is_listed_until_it_is_settled(palace, client, clock, newer, words):
    old = client.add("The gateway in Dublin retries a payment 3 times.")["id"]
    run_dmn(palace, "nightly")
    clock.now += DAY
    new = client.add(newer)["id"]
    run_dmn(palace, "nightly")
    assert len(found(client, "gateway")) == 2
    [item] = contradictions(client)
    assert (item["ids"], item["title"]) == ([old, new], f"They differ in a {words}")
    client.memory_link(new, old, "relates_to")
    assert contradictions(client) == []


def test_a_series_is_no_contradiction(palace, client, read):
    read("log.md", paragraphs(30))
    run_dmn(palace, "consolidate")
    assert contradictions(client) == []


def test_a_night_reads_only_what_changed(palace, read, monkeypatch):
    read("a.md", paragraphs(200))
    run_dmn(palace, "consolidate")
    sketched, sketch = [], consolidate._sketch
    monkeypatch.setattr(consolidate, "_sketch", lambda row: sketched.append(row["text"]) or sketch(row))
    read("a.md", "## New\n\nOne more.\n\n" + paragraphs(200))
    run_dmn(palace, "consolidate")
    assert sketched == ["## New\n\nOne more."]
