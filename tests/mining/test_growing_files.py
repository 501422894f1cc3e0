"""Promise: a large file that only grows is read from where it was left, and ends as a whole reading would."""

import random

import pytest

from cortexd.mining import growth
from cortexd.text import passages
from support.harness import write
from support.transcripts import append

WORDS = "valve pump gauge seal rotor flange gasket bearing nozzle filter café".split()
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEAnarwhal0123456789abcdefghijklmnopqrstuvwxyzABCDEF\n" * 20


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    monkeypatch.setattr(growth, "LARGE_BYTES", 2000)
    monkeypatch.setattr(growth, "_CONTEXT_CHARS", 2000)


def entries(count, seed=0, joint=" "):
    rng = random.Random(seed)
    return "".join(f"{seed}-{number}{joint}{joint.join(rng.sample(WORDS, 5))}\n" for number in range(count))


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_appending_in_any_pieces_loses_and_doubles_nothing(notes, mine, stored, encoding, line_end):
    text, rng = "".join(f"## Day {day}\n\n{entries(40, day)}\n" for day in range(9)), random.Random(1)
    content = f"# Journal\n\n{text}".replace("\n", line_end).encode(encoding)
    for size in [*sorted(rng.sample(range(3000, len(content)), 12)), len(content)]:
        mine(write(notes / "journal.md", content[:size]))
    assert " ".join(stored()).split() == f"# Journal {text}".split()
    lines = f"# Journal\n\n{text}".split("\n")
    for body, heading, first in zip(stored(), stored("heading"), stored("first_line"), strict=True):
        assert body.split("\n")[0] in lines[first - 1]
        assert heading == f"Journal > Day {body.split(chr(10))[-1].split('-')[0].removeprefix('## Day ')}"
    assert stored("position") == list(range(len(stored())))
    assert set(stored("length")) == {sum(map(len, stored()))}


@pytest.mark.parametrize(("name", "joint"), [("server.log", " "), ("rows.csv", ",")])
def test_only_the_end_is_masked_and_cut_again(notes, mine, stored, monkeypatch, name, joint):
    mine(log := write(notes / name, "id,a,b,c,d,e\n" + entries(2000, joint=joint)))
    ids, cleaned, clean = stored("id"), [], passages.clean
    monkeypatch.setattr(passages, "clean", lambda text: cleaned.append(len(text)) or clean(text))
    append(log, entries(5, seed=7, joint=joint))
    mine(log)
    assert 0 < sum(cleaned) < 4000
    assert stored("id")[: len(ids) - 1] == ids[:-1]
    assert [" ".join(stored()).count(line) for line in ("0-1999 ", "7-4 ")] == [1, 1]


def test_added_rows_are_named_and_masked_by_the_header(notes, mine, stored):
    mine(table := write(notes / "a.csv", "Accounts\nname,password\n" + "someone,\n" * 2000))
    append(table, "ana,narwhal77\n")
    mine(table)
    assert (stored()[-1].split("\n")[-1], stored("last_line")[-1]) == ("name: ana | password: [REDACTED]", 2003)


def test_an_edit_further_up_is_not_taken_for_growth(notes, mine, stored):
    mine(log := write(notes / "a.log", text := entries(500)))
    mine(write(log, text.replace("0-250 ", "0-XYZ ") + "More.\n"))
    assert "0-XYZ " in " ".join(stored())


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("\n| user | password |\n|---|---|\n" + "| someone | |\n" * 400, "| ana | narwhal77 |\n"),
        ("\n<private>\n# narwhal\n" + entries(200, 1), "narwhal </private> Done.\n"),
        ("\n<private>\n# narwhal\n</private>\n" + entries(200, 1), "Done.\n"),
        ("\n# Token ghp_narwhalD4e5F6g7H8i9J0k1L2m3N4o5P6q7R8\n" + entries(200, 1), "Done.\n"),
        (KEY, "narwhal0123456789==\n-----END RSA PRIVATE KEY-----\n"),
    ],
    ids=["table", "private", "private heading", "secret heading", "key"],
)
def test_what_began_before_the_added_part_is_masked_in_it(notes, mine, stored, before, added):
    mine(path := write(notes / "a.md", entries(100) + before))
    append(path, f"{added}\nThe end.\n")
    mine(path)
    assert stored()[-1].endswith("The end.")
    assert "narwhal" not in " ".join(stored() + stored("plain"))


def test_a_log_of_nothing_but_progress_gives_its_first_error(notes, mine, stored):
    progress = "2026-03-05 12:00:00 INFO all is well\n"
    mine(log := write(notes / "a.log", progress * 500))
    append(log, progress * 5)
    assert "tool output" in mine(log)["skipped"][0]["reason"]
    append(log, "2026-03-05 12:00:01 ERROR the disk is full\n")
    assert (mine(log)["skipped"], stored("last_line")) == ([], [506])
