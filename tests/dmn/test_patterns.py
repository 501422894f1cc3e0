"""Promise: what keeps coming back across conversations becomes a pattern, and nothing else does."""

import pytest

from support.harness import write
from support.in_process import LocalClient, run_dmn, scratch_palace
from support.transcripts import claude, claude_work, lines

REFUSED = 'psql: error: connection to server at "localhost", port 5433 failed: Connection refused'


@pytest.fixture
def converse(notes, mine):
    def converse(session, *said):
        first = 100 * int(session[1:])
        turns = (claude("user", text, number, sessionId=session) for number, text in enumerate(said, first))
        mine(write(notes / f"{session}.jsonl", lines(*turns)))

    return converse


def test_a_repeated_correction_becomes_a_rule(palace, client, converse, project):
    converse("s1", "No, use pnpm, not npm.", "I said use pnpm.", "Never touch the vendor folder.")
    assert client.evolve_review()["patterns"] == []
    converse("s2", "I told you to use pnpm!")
    converse("s3", "No, use pnpm instead of npm.")
    [ready] = client.evolve_review()["ready"]
    assert (ready["kind"], ready["count"], ready["conversations"]) == ("correction", 4, 3)
    client.promote(ready["pattern"])
    assert "- use pnpm" in (project / "CLAUDE.md").read_text()
    assert client.fix("Use pnpm, not npm.")["matches"] == []


def test_a_fork_is_no_second_conversation(palace, client, notes, mine):
    for session in ("s1", "s2"):
        mine(write(notes / f"{session}.jsonl", lines(claude("user", "No, use pnpm, not npm.", 1, sessionId=session))))
    run_dmn(palace, "patterns")
    assert client.evolve_review()["patterns"] == []


@pytest.mark.parametrize("way", ["forget", "dismiss"])
def test_a_correction_that_was_turned_down_does_not_come_back(palace, client, converse, way):
    for session in ("s1", "s2"):
        converse(session, "No, use pnpm, not npm.")
    run_dmn(palace, "patterns")
    [tracked] = client.evolve_review()["patterns"]
    getattr(client, way)(tracked["pattern"])
    converse("s3", "No, use pnpm, not npm.")
    run_dmn(palace, "patterns")
    assert [pattern["state"] for pattern in client.evolve_review()["patterns"]] == ["dismissed"] * (way == "dismiss")


def test_errors_that_nobody_fixed_are_grouped_and_a_later_fix_joins_them(palace, client, notes, mine):
    for number in range(3):
        steps = [("make db", REFUSED), ("make lint", f"E501 line too long in file{number}.py")][: 2 - bool(number)]
        mine(write(notes / f"{number}.jsonl", lines(*claude_work(f"s{number}", steps, 10 * number))))
    assert client.evolve_review()["patterns"] == []
    run_dmn(palace, "patterns")
    [pattern] = client.evolve_review()["patterns"]
    assert (pattern["error"], pattern["conversations"], pattern["fix"]) == (REFUSED, 3, None)
    assert client.fix(REFUSED)["matches"] == []
    taught = client.evolve(REFUSED, fix="Start the database with `make up`.", cwd="/srv/shop")
    assert (taught["pattern"], taught["count"]) == (pattern["pattern"], 4)


def test_a_purged_transcript_takes_its_patterns_along(palace, client, converse, notes, stored):
    for session in ("s1", "s2"):
        converse(session, "No, use zorblax, not npm.")
    run_dmn(palace, "patterns")
    client.forget(source=notes, purge=True)
    assert stored() == []


def test_a_correction_moves_to_another_palace_and_is_not_counted_again(palace, client, converse, tmp_path, clock):
    for session in ("s1", "s2"):
        converse(session, "No, use pnpm, not npm.")
    run_dmn(palace, "patterns")
    client.export(tmp_path / "all.jsonl")
    with scratch_palace(clock) as (other, folder):
        there = LocalClient(other)
        there.import_(tmp_path / "all.jsonl")
        run_dmn(other, "patterns")
        assert there.evolve_review() == client.evolve_review()
        there.mine(write(folder / "s3.jsonl", lines(claude("user", "I said use pnpm.", 900, sessionId="s3"))))
        run_dmn(other, "patterns")
        assert [pattern["count"] for pattern in there.evolve_review()["patterns"]] == [3]
