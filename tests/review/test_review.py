"""Promise: `review` is the one short list on which the user decides, and the weekly report is the same list."""

import pytest

from cortexd import CortexError
from support.harness import files_under, git, on_a_terminal, write
from support.in_process import LocalClient, content, run_dmn, scratch_palace
from support.transcripts import claude, lines

HABIT = "run the linter before you commit"


@pytest.fixture
def habit(client, talk):
    for number in range(3):
        talk(f"Fix bug {number}", HABIT)
    return client.review()["results"][0]["id"]


def test_ten_items_are_led_by_what_the_user_keeps_saying_and_are_the_report(palace, client, talk, habit):
    talk(*(f"Never use lib{letter} for {letter * 3} parsing" for letter in "abcdefghijkl"))
    listed = client.review()
    first, ids = listed["results"][0], [item["id"] for item in listed["results"]]
    assert (len(ids), listed["total"], first["text"], first["conversations"]) == (10, 13, HABIT, 3)
    assert all(item["evidence"] and item["id"] in item["command"] for item in listed["results"])
    run_dmn(palace, "report")
    report = client.report()
    reported = [item for section in report["sections"] for item in section["items"] if "rank" in item]
    assert [item["id"] for item in sorted(reported, key=lambda item: item["rank"])] == ids
    assert ("\n10. " in report["markdown"], "\n11. " in report["markdown"]) == (True, False)
    assert f"cortex review accept {habit}" in report["markdown"]
    assert len(client.review(limit=2)["results"]) == 2


@pytest.mark.parametrize(
    "decide",
    [
        lambda client, item: client.review_accept(item),
        lambda client, item: client.review_accept(item, text="Lint before each commit", everywhere=True),
        lambda client, item: client.promote(item),
        lambda client, item: client.dismiss(item),
    ],
)
def test_a_decision_takes_an_item_off_the_list_and_can_be_undone(palace, client, talk, habit, decide):
    tables = ("memories", "dismissals", "file_edits")
    before = content(palace, tables)
    operation = decide(client, habit[:6])["operation"]
    assert client.review(all=True)["results"] == []
    client.undo(operation)
    assert content(palace, tables) == before
    decide(client, habit)
    talk("Fix bug 9", HABIT)
    assert client.review(all=True)["results"] == []


def test_a_rule_can_hold_in_all_projects(client, habit, rules, tmp_path):
    git(other := tmp_path / "blog", "init")
    assert rules(cwd=other) == []
    client.review_accept(habit, text="Lint before each commit", everywhere=True)
    assert rules(cwd=other) == rules() == ["Lint before each commit"]
    client.review_accept(habit, everywhere=False)
    assert rules(cwd=other) == []


def test_a_rule_goes_into_its_own_projects_file_and_is_then_not_told(client, project, habit, rules, tmp_path):
    git(other := tmp_path / "blog", "init")
    client.promote(habit, cwd=other)
    assert (f"- {HABIT}" in (project / "CLAUDE.md").read_text(), rules()) == (True, [])
    with pytest.raises(CortexError, match="demote"):
        client.dismiss(habit)
    client.demote(habit)
    assert ((project / "CLAUDE.md").exists(), rules()) == (False, [])


def test_evidence_and_decisions_move_to_another_palace(client, talk, habit, clock, tmp_path):
    talk("Never use default exports", "Never commit lock files")
    _, kept, dismissed = (item["id"] for item in client.review()["results"])
    client.review_accept(kept, everywhere=True), client.dismiss(dismissed)
    client.export(tmp_path / "all.jsonl")
    with scratch_palace(clock) as (other, _):
        (there := LocalClient(other)).import_(tmp_path / "all.jsonl")
        assert [(item["id"], item["conversations"]) for item in there.review()["results"]] == [(habit, 3)]
        assert [item["id"] for item in there.context(wing="elsewhere")["items"]] == [kept]


def test_a_purged_turn_leaves_the_evidence_in_a_report(palace, client, notes):
    for number, said in enumerate(("run the linter first", "run the linter first on zorblax", "run the linter first")):
        write(notes / f"{number}.jsonl", lines(claude("user", said, number, sessionId=f"s{number}")))
    client.mine(notes)
    run_dmn(palace, "report")
    assert "zorblax" in client.report()["markdown"]
    client.forget(client.search("zorblax", kind="conversation")["results"][0]["id"], purge=True)
    assert [path for path, held in files_under(palace.paths.data).items() if b"zorblax" in held] == []
    assert "run the linter first" in client.report()["markdown"]


def contradictions(palace, client):
    run_dmn(palace, "consolidate")
    return [item for item in client.review(all=True)["results"] if item["kind"] == "contradiction"]


@pytest.mark.parametrize(
    "newer", ["We decided to cap redirects at 10.", "Redirects are capped at 10 because of the login flow."]
)
def test_two_claims_on_one_thing_are_a_contradiction(palace, client, clock, newer):
    old = client.add("We decided to cap redirects at 5.")["id"]
    clock.now += 60
    new = client.add(newer)["id"]
    [item] = contradictions(palace, client)
    client.review_accept(item["id"])
    assert (client.get(old)["superseded_by"], contradictions(palace, client)) == (new, [])


@pytest.mark.parametrize(
    "look_alike",
    [
        "| Plan | Seats | Support |\n|---|---|---|\n| Basic plan for teams | at most {n} | by mail on weekdays |",
        "# Create{n}{name}\n\nThe name must not be longer than the limit of {n} characters.",
        "Step {n} copies the files from the build folder to the server.",
        "Bumped the parser to 1.{n} to fix the handling of empty files.",
        "The {name} service reads its settings from the environment.",
    ],
)
def test_look_alikes_in_files_are_none(palace, client, notes, look_alike):
    for number, name in ((3, "Cart"), (4, "Stock")):
        write(notes / f"{name}.md", look_alike.format(n=number, name=name))
    client.mine(notes)
    assert contradictions(palace, client) == []


def test_two_notes_may_differ_in_a_version_but_not_in_a_label(palace, client):
    for number in (1, 2):
        client.add(f"The launcher must be built with Python 3.1{number} on all machines.")
        client.add(f"Step {number} copies the files from the build folder to the server.")
    assert ["launcher" in item["text"] for item in contradictions(palace, client)] == [True]


def test_a_note_that_states_an_ended_fact_points_to_the_new_one(client):
    note, other = (
        client.add(text)["id"] for text in ("Billing is active", "Billing has an active mailing list for its users")
    )
    client.kg_add("Billing", "status", "active")
    new = client.kg_invalidate("Billing", "status", "active", replace="deprecated")["id"]
    hits = {hit["id"]: hit for hit in client.search("is billing active?")["results"]}
    assert list(hits).index(new) < list(hits).index(note)
    assert (hits[note]["cautions"], hits[other]["cautions"]) == ([f"superseded by {new}"], [])


def test_unknown_ids_and_wings_are_refused(client, habit):
    for call in (
        lambda: client.review_accept("ffffff"),
        lambda: client.dismiss("ffffff"),
        lambda: client.review(wing="x"),
    ):
        with pytest.raises(CortexError) as caught:
            call()
        assert caught.value.reason == "not_found"


def test_a_terminal_steps_through_the_items_and_a_pipe_lists_them(cortex, tmp_path):
    git(shop := tmp_path / "shop", "init")
    said = [f"Never use lib{letter} for {letter * 3} parsing" for letter in "abcde"]
    for rule in reversed(said):
        cortex.client.memory_extract(rule, cwd=shop)
    assert cortex.run("review").stdout.count("cortex dismiss") == 5
    on_a_terminal(cortex, "review", typed=b"a\nr\nParse with care\nd\nx\ns\nf\ny\n")
    assert [item["text"] for item in cortex.json("review")["results"]] == [said[3]]
    assert {item["text"] for item in cortex.client.context(cwd=shop)["items"]} == {said[0], "Parse with care", said[3]}
    assert said[4] in (shop / "CLAUDE.md").read_text()
    assert cortex.json("promote", cortex.json("review")["results"][0]["id"])["file"] == str(shop / "CLAUDE.md")
