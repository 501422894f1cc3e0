"""Promise: patterns are searched, undone, backed up, exported, forgotten and purged like any drawer."""

import gzip
from contextlib import closing

import pytest

from cortexd import CortexError
from support.harness import files_under, write
from support.in_process import LocalClient, content, open_palace
from support.transcripts import claude_work, lines

ERROR = "ModuleNotFoundError: No module named 'zebrafish'"
STEPS = [("pytest", ERROR), "pip install aardwolf", "pytest"]
TOKEN = "ghp_" + "a1B2" * 9


def on_disk(palace):
    files = files_under(palace.paths.data).items()
    return b"".join(gzip.decompress(data) if path.suffix == ".gz" else data for path, data in files)


@pytest.fixture
def transcript(client, notes):
    path = write(notes / "one.jsonl", lines(*claude_work("one", STEPS)))
    client.mine(path)
    assert client.fix(ERROR)["matches"]
    return path


def test_a_search_for_an_error_leads_to_its_pattern_and_context_leaves_it_out(client):
    client.add(f"Yesterday we saw {ERROR} once.")
    pattern = client.evolve(ERROR, fix="Install aardwolf.")["pattern"]
    first = client.search(ERROR)["results"][0]
    assert (first["id"], first["layer"], first["kind"]) == (pattern, "evolution", "pattern")
    assert "Fix: Install aardwolf." in first["text"]
    assert pattern not in client.context(ERROR)["text"]
    with pytest.raises(CortexError, match="layer"):
        client.mine(".", layer="evolution")


def test_evolve_is_undone_newest_first_and_rolled_back(client, palace):
    empty = content(palace, ["drawers", "patterns", "fixes", "occurrences"])
    first, second = client.evolve(ERROR), client.evolve(ERROR, fix="Install aardwolf.")
    backup, whole = client.backup()["id"], client.evolve_review()
    with pytest.raises(CortexError, match=second["operation"]):
        client.undo(first["operation"])
    client.undo()
    assert [(one["count"], one["fix"]) for one in client.evolve_review()["patterns"]] == [(1, None)]
    client.undo()
    assert content(palace, ["drawers", "patterns", "fixes", "occurrences"]) == empty
    client.rollback(backup)
    assert client.evolve_review() == whole


def test_an_export_brings_fixes_and_counts_and_its_transcript_adds_nothing(client, transcript, tmp_path, clock):
    client.evolve(ERROR, fix="Use the venv.", cause="Wrong Python.", files=["a.py"], conversation="two")
    client.export(tmp_path / "all.jsonl")
    with closing(open_palace(tmp_path / "other", clock)) as palace:
        other = LocalClient(palace)
        other.import_(tmp_path / "all.jsonl")
        assert other.import_(tmp_path / "all.jsonl")["drawers"] == 0
        other.mine(transcript)
        assert (other.evolve_review(), other.fix(ERROR)) == (client.evolve_review(), client.fix(ERROR))


def test_a_forgotten_pattern_is_not_learned_again_and_undo_brings_it_back(client, transcript):
    before = client.evolve_review()
    operation = client.forget(before["patterns"][0]["pattern"])["operation"]
    client.remine(full=True)
    assert client.fix(ERROR)["matches"] == []
    client.undo(operation)
    assert client.evolve_review() == before


def test_what_a_transcript_taught_leaves_with_it_unless_more_speaks_for_it(client, transcript):
    client.undo()
    assert client.list()["total"] == 0
    client.mine(transcript)
    client.evolve(ERROR, cwd="/srv/shop")
    client.unwatch(transcript, forget=True)
    assert [one["count"] for one in client.fix(ERROR)["matches"]] == [1]


@pytest.mark.parametrize("forget_first", [False, True])
def test_purging_a_transcript_erases_what_it_taught(client, palace, transcript, forget_first):
    client.observe("live", command="pytest", outcome="failed", output=ERROR.replace("named", "called"))
    backup = client.backup()["id"]
    if forget_first:
        client.forget(source=transcript)
        assert client.fix(ERROR)["matches"] == []
    client.forget(source=transcript, purge=True)
    client.rollback(backup)
    client.remine(full=True)
    assert b"zebrafish" not in on_disk(palace)
    assert b"aardwolf" not in on_disk(palace)


def test_purging_a_failed_commands_output_names_the_pattern_that_holds_it(client, transcript):
    [turn] = client.list(kind="conversation")["results"]
    assert client.fix(ERROR)["matches"][0]["pattern"] in client.forget(turn["id"], purge=True)["notices"][0]


def test_secrets_are_masked_whichever_way_they_come(client, palace, notes):
    steps = [(f"curl -H 'token: {TOKEN}' x", f"error: bad token {TOKEN}"), f"login {TOKEN}"]
    client.mine(write(notes / "one.jsonl", lines(*claude_work("one", steps))))
    client.observe("two", command="make", outcome="failed", output=ERROR)
    client.observe("two", file=".env", after="HIDDEN=plainword")
    assert client.observe("two", command="make")["learned"]
    client.evolve(steps[0][1], command=steps[0][0], cause=TOKEN, fix=f"Use {TOKEN}", files=[TOKEN])
    assert TOKEN.encode() not in on_disk(palace)
    assert b"plainword" not in on_disk(palace)
