"""Promise: a note is read as its tool wrote it: with its date, in its encoding, and without the tool's leftovers."""

import base64
import json
import random
import textwrap

import pytest

from support.harness import write

MARCH = "2024-03-05"


@pytest.fixture
def day_of(read):
    return lambda name, content="A note.": read(name, content)[-1]["timestamp"][:10]


@pytest.fixture
def day_at(notes, mine, client):
    def day_at(name):
        mine(write(notes / name, "A note.") and notes)
        return client.list()["results"][0]["timestamp"][:10]

    return day_at


@pytest.mark.parametrize(
    "name",
    [
        *("20240305_call.md", "202403051230 idea.md", "20240305T123000--idea__work.org", "20240305123000-idea.org"),
        *("2024/03/05.md", "2024/03-March/05 Tuesday.md", "2024/March/5.txt", "2024-03/05.md", "2024/03/05/call.md"),
        *("2024-03-05/call.md", "2024年3月5日.md", "2024년 3월 5일.md", "05-Mar-2024.md", "March 5th, 2024.md"),
    ],
)
def test_a_date_in_the_path(day_at, name):
    assert day_at(name) == MARCH


@pytest.mark.parametrize("name", ["25.03.2024.md", "03-25-2024 call.md", "call_25_03_2024.txt"])
def test_a_day_and_month_in_either_order(day_at, name):
    assert day_at(name) == "2024-03-25"


@pytest.mark.parametrize(
    "name",
    ["05.03.2024.md", "03-05-2024.md", "order-1202403051.md", "20241305.md", "2024/03/05-intro.md", "2024-03-05/a.py"],
)
def test_what_is_ambiguous_or_no_date_is_not_guessed(day_at, name):
    assert not day_at(name).startswith("2024")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", '+++\ntitle = "Pumps"\ndate = 2024-03-05T12:30:00\ntags = ["ops"]\n+++\n## Priming\n'),
        ("a.qmd", "---\ntitle: Pumps\ndate: 2024-03-05\ntags: [ops]\n---\n## Priming\n"),
        ("b.md", "---\ntitle: Pumps\ncreated: 1709640000000\ntags: ops\n---\n## Priming\n"),
        ("c.md", "---\ntags: ops\n---\n# Pumps\n\nCreated: March 5, 2024 12:30 PM\n\n## Priming\n"),
        ("a.org", "#+TITLE: Pumps\n#+DATE: <2024-03-05 Tue>\n#+filetags: :ops:\n\n* Priming :work:\n"),
        ("a.adoc", "= Pumps\nAda\nv1.0, 2024-03-05\n:tags: ops\n\n== Priming\n\n----\n== code\n----\n"),
        ("b.adoc", "= Pumps\n:revdate: 5 March 2024\n:tags: ops\n\n== Priming\n"),
    ],
)
def test_a_header(read, name, content):
    last = read(name, f"{content}\nFill it first.\n")[-1]
    assert (last["timestamp"][:10], last["heading"], last["tags"]) == (MARCH, "Pumps > Priming", ["ops"])


def test_a_date_line_counts_only_as_a_header(day_of):
    assert day_of("a.txt", "Date: 2024-03-05\n\nA note.") == day_of("a.rst", ":date: 2024-03-05\n\nA note.") == MARCH
    assert not day_of("b.txt", "Date: 2024-03-05\nOne.\n\nDate: 2024-04-09\nTwo.").startswith("2024")
    assert not day_of("b.md", "---\ndate: 05/03/2024\n---\nA note.").startswith("2024")


RUSSIAN = "Отчёт о встрече: мы решили перенести выпуск на пятницу, потому что тесты не прошли."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((RUSSIAN, encoding) for encoding in ("koi8-r", "cp1251", "utf-16-le", "utf-16-be")),
        ("Η συνάντηση έγινε την Τρίτη και αποφασίσαμε να αλλάξουμε τη βάση δεδομένων.", "cp1253"),
        ("Toplantı salı günü yapıldı ve veritabanını değiştirmeye karar verdik.", "cp1254"),
        ("הפגישה התקיימה ביום שלישי והחלטנו להחליף את מסד הנתונים.", "cp1255"),
        ("会議は火曜日に行われ、データベースを変更することにしました。", "cp932"),
    ],
)
def test_an_older_encoding(read, text, encoding):
    assert read("a.txt", text.encode(encoding))[0]["text"] == text


def test_what_misleads_a_guess_at_the_encoding(read):
    assert read("late.txt", "Plain words.\n" * 18_000 + "Le café")[-1]["text"].endswith("Le café")
    assert read("a.log", "\x1b[31mÉchec\x1b[0m du test\n" * 3)[0]["text"].split("\n") == ["Échec du test"] * 3
    assert read("cut.txt", RUSSIAN.encode()[:-2])[0]["text"] == RUSSIAN[:-2] + "\ufffd"


@pytest.mark.parametrize("form", ["![a]({})", "<img src='{}'>", "[image1]: <{}>", "{}"])
@pytest.mark.parametrize("width", [10**6, 76])
def test_a_pasted_picture_stays_out(read, form, width):
    encoded = "\n".join(textwrap.wrap(base64.b64encode(random.Random(1).randbytes(30_000)).decode(), width))
    [drawer] = read("a.md", text := f"Before.\n\n{form.format(f'data:image/png;base64,{encoded}')}\n\nAfter.")
    assert "".join(drawer["text"].split()) == f"Before.{form.format('data:image/png,…')}After.".replace(" ", "")
    assert drawer["lines"][1] == text.count("\n") + 1


def test_old_copies_stay_out(notes, mine, stored):
    for name in (
        *(
            "logseq/bak/pages/a/2024.md",
            "vault/logseq/.recycle/a.md",
            "logseq/version-files/a.md",
            ".history/a_2024.md",
        ),
        *(
            ".stversions/a.md",
            "a.sync-conflict-20240305-1230-AB.md",
            "a (Bo's conflicted copy 2024-03-05).md",
            "a.md.bak",
        ),
    ):
        write(notes / name, "Old.")
    for name in ("a.md", "bak/a.md", "history/a.md"):
        write(notes / name, "New.")
    mine(notes)
    assert stored() == ["New."] * 3


def test_files_that_only_look_like_something_else(read):
    schema = {
        "discriminator": {"mapping": {"cat": "#/Cat"}},
        "parent": {"type": "string"},
        "message": {},
        "chat_messages": [],
    }
    assert "discriminator" in read("api.json", json.dumps(schema, indent=1))[0]["text"]
    items = "".join(f"<item><title>Post{n}</title><link>https://example.org/{n}</link></item>" for n in range(60))
    assert "".join(drawer["text"] for drawer in read("feed.xml", f"<rss>{items}</rss>")) == f"<rss>{items}</rss>"
    assert {read(f"a.{ending}", "let a = 1")[0]["kind"] for ending in "mts cts astro prisma bzl".split()} == {"code"}
