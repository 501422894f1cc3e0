"""Promise: an export imports as an equal palace, and a bad file changes nothing."""

import json
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd.common import progress
from cortexd.common.errors import CortexError
from cortexd.common.limits import MAX_REQUEST_BYTES
from cortexd.common.masking import MASK
from cortexd.forgetting import purging, removal
from cortexd.history import undo
from cortexd.memories import recall
from cortexd.sources import intake
from cortexd.transfer.exporting import export
from cortexd.transfer.importer import ImportOptions
from cortexd.transfer.importing import import_file
from support.harness import Cortex, files_under, paragraphs, write
from support.in_process import add, content, history, scratch_palace

PAGE = "---\ntags: [Guide]\n---\n# Café ☕\n\nSee [the site](https://example.invalid) and getUserName. 日本語も。\n\n"


def export_to(palace, path, wing=None, markdown=False):
    export(palace, str(path), wing, as_markdown=markdown)
    return path


def bring_in(palace, path):
    return import_file(palace, progress.Caller(), str(path), ImportOptions())


def lines(path, *records):
    return write(path, "".join(f"{json.dumps(record)}\n" for record in records))


def drawers_of(palace):
    """Every column but the keys, with each drawer's file and its neighbours."""
    documents = {row.key: row.fields for row in content(palace, ["documents"])}
    drawers = [row.fields for row in content(palace, ["drawers"])]
    return {
        drawer["id"]: drawer
        | {"key": None, "extra_words": drawer["extra_words"].split()}
        | {name: documents[drawer["document"]][name] for name in ("path", "length")}
        | {"document": {other["id"] for other in drawers if other["document"] == drawer["document"]}}
        for drawer in drawers
    }


def test_a_real_palace_moves_whole_and_answers_alike(cortex, notes, tmp_path):
    write(notes / "sub" / "code.py", "def parse_config():\n    return 1\n")
    cortex.client.watch(write(notes / "2026-03-04 page.md", PAGE + paragraphs(5)).parent, layer="knowledge")
    cortex.client.pin(cortex.client.add(paragraphs(30, "kitten"), wing="home", tags=["pets"], importance=0.9)["id"])
    cortex.client.forget(cortex.top("topic number 3")["id"])
    exported = cortex.json("export", "all.jsonl", cwd=tmp_path)
    assert exported == {**exported, "path": str(tmp_path / "all.jsonl"), "drawers": len(cortex.drawers())}

    with Cortex(tmp_path / "second") as second:
        first_time, again = (second.json("import", "all.jsonl", cwd=tmp_path) for _ in range(2))
        assert (first_time["drawers"], again["drawers"]) == (exported["drawers"], 0)
        assert (again["present"], again["operation"]) == (exported["drawers"], None)
        assert str(notes) in first_time["notices"][0]
        assert second.client.status()["pending"] == 0
        assert second.drawers() == cortex.drawers()
        second.client.export(tmp_path / "back.jsonl")
        assert (tmp_path / "back.jsonl").read_bytes() == (tmp_path / "all.jsonl").read_bytes()
        for question in ("young cat", "user name", "日本語", "parse_config", "guide"):
            assert second.top(question)["id"] == cortex.top(question)["id"]

        watched = second.client.watch(notes)
        assert (watched["added"], watched["removed"], watched["embedded"]) == (0, 0, 0)
        assert second.drawers() == cortex.drawers()
        assert second.client.health()["ok"]


TEXTS = st.lists(
    st.sampled_from([*'\n\u2028"\\`#<> é日', "\n\n", "## H\n", "camelCase ", "word " * 60, "password=hunter2x "]),
    max_size=30,
).map(lambda pieces: "x" + "".join(pieces))


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["add", "pin", "get", "a.md", "b.py", "日本.txt"]), TEXTS), max_size=6))
def test_export_then_import_gives_an_equal_palace(steps):
    with scratch_palace() as (first, folder), scratch_palace() as (second, _):
        for step, text in steps:
            if "." in step:
                intake.mine(first, progress.Caller(), [str(write(folder / "notes" / step, text).parent)], watch=False)
                continue
            added = add(first, text)
            if step == "pin":
                recall.set_pinned(first, added["id"], pinned=True)
            if step == "get":
                recall.get(first, added["id"], 0)
        path = export_to(first, folder / "all.jsonl")
        bring_in(second, path)
        assert drawers_of(second) == drawers_of(first)
        assert bring_in(first, path)["operation"] is bring_in(second, path)["operation"] is None


def test_an_import_takes_a_backup_first_and_is_undone_as_one(palace, stored, tmp_path):
    add(palace, "mine")
    before = content(palace)
    path = lines(tmp_path / "a.jsonl", {"text": "one"}, {"text": "two", "source": "/x/y.md"})
    assert bring_in(palace, path)["drawers"] == 2
    assert [backup.trigger for backup in palace.backups.readable()] == ["import"]
    assert bring_in(palace, path)["drawers"] == 0
    undo.undo(palace, None)
    assert content(palace) == before


def test_imported_text_goes_the_one_way_in(palace, stored, tmp_path):
    token = "ghp_" + "a1B2" * 9
    records = [
        {"text": f"key {token} <private>hush</private>\0", "heading": token, "labels": token, "tags": [token]},
        {"text": "A long sentence follows here. " * 200, "id": "a" * 12},
        {"text": "Same id, other text.", "id": "a" * 12},
        {"text": "<private>all</private>"},
    ]
    path = lines(tmp_path / "a.jsonl", *records)
    result = bring_in(palace, path)
    assert (result["left_out"], MASK in "".join(stored()), "Same id, other text." in stored()) == (1, True, True)
    assert max(map(len, stored())) <= 1000 < sum(map(len, stored()))
    assert not any(
        word in data for data in files_under(palace.paths.data).values() for word in (b"a1B2", b"a1b2", b"hush")
    )
    assert bring_in(palace, path)["drawers"] == 0


def test_an_old_export_brings_back_no_purged_or_outdated_text(palace, notes, mine, stored, tmp_path):
    write(notes / "b.md", "edited later")
    mine(write(notes / "a.md", "purged from a file").parent)
    purged, forgotten = add(palace, "purged by hand"), add(palace, "only forgotten")
    path = export_to(palace, tmp_path / "old.jsonl")
    purging.purge(palace, removal.ForgetTarget(purged["id"]))
    purging.purge(palace, removal.ForgetTarget(source=str(notes / "a.md")))
    removal.forget(palace, forgotten["id"])
    mine(write(notes / "b.md", "as it now is"))
    result = bring_in(palace, path)
    assert (stored(), result["left_out"], len(result["notices"])) == (["as it now is"], 4, 3)


def test_a_wing_is_exported_alone(palace, notes, mine, tmp_path):
    mine(write(notes / "a.md", "elsewhere"))
    add(palace, "wanted", wing="mine")
    text = export_to(palace, tmp_path / "a.jsonl", "mine").read_text()
    assert ("wanted" in text, "elsewhere" in text, str(notes) in text) == (True, False, False)
    with pytest.raises(CortexError, match="nearest is 'mine'"):
        export_to(palace, tmp_path / "a.jsonl", "mnie")
    assert (tmp_path / "a.jsonl").read_text() == text


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r").rstrip().encode(),
        lambda text: text.encode("utf-8-sig") * 2,
        lambda text: text.partition("\n")[2].encode(),
        lambda text: re.sub(r'(": \d+),', r"\1.0,", text).encode(),
    ],
    ids=["windows", "utf-16", "old mac", "joined", "no header", "numbers with a point"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(palace, tmp_path, save):
    add(palace, "Grüße\n日本語\u2028too")
    path = export_to(palace, tmp_path / "a.jsonl")
    with scratch_palace() as (second, _):
        bring_in(second, write(path, save(path.read_text())))
        assert drawers_of(second) == drawers_of(palace)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (b'{"text": "cut sho', "line 2: .* cut short"),
        (b"[1]", "line 2: .* not a JSON object"),
        (b'{"text": 5}', "line 2: bad text"),
        (b'{"text": "caf\xe9"}', "line 2: .* not UTF-8"),
        (b'{"text": "x", "kind": "poem"}', "bad kind: .*'memory'"),
        (b'{"text": "x", "timestamp": "03/04/2026"}', "bad timestamp"),
        (b'{"text": "x", "timestamp": "2026"}', "bad timestamp"),
        (b'{"text": "x", "source": "relative"}', "bad source"),
        (b'{"text": "x", "wing": " "}', "bad wing"),
        (b'{"text": "x", "importance": NaN}', "bad importance"),
        (b'{"type": "spell"}', "not one of .*drawer"),
        (b'{"type": "cortexd-export", "format": 99}', "Upgrade cortexd"),
        pytest.param(b"[" * 100_000, "line 2", id="deep"),
        pytest.param(b"x" * (MAX_REQUEST_BYTES + 5), "over the limit", id="long"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(palace, tmp_path, line, said):
    with pytest.raises(CortexError, match=said):
        bring_in(palace, write(tmp_path / "a.jsonl", b'{"text": "fine"}\n' + line))
    assert content(palace) == history(palace) == palace.backups.ids() == []


def test_what_is_no_export_is_refused_and_one_cut_between_lines_is_noticed(palace, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    write(tmp_path / "empty", "")
    refusals = {"pipe": "not a file", "": "not a file", "none": "No such", "empty": "is empty"}
    for name, said in (refusals | {"palace/cortex.db": "palace itself"}).items():
        with pytest.raises(CortexError, match=said):
            bring_in(palace, tmp_path / name)
    path = lines(tmp_path / "a.jsonl", {"type": "cortexd-export", "format": 1, "drawers": 2}, {"text": "one"})
    assert "cut short" in bring_in(palace, path)["notices"][0]


def test_an_export_replaces_only_an_earlier_export(palace, tmp_path):
    path = export_to(palace, tmp_path / "a.jsonl")
    add(palace, "new")
    assert ("new" in export_to(palace, path).read_text(), path.stat().st_mode & 0o777) == (True, 0o600)
    thesis = write(tmp_path / "docs" / "thesis.txt", "years of work")
    for target in (thesis, thesis.parent, palace.paths.store, f"{palace.paths.store}-wal", tmp_path / "no" / "x"):
        for markdown in (False, True):
            with pytest.raises(CortexError, match=r"exists|not empty|palace itself|no folder"):
                export_to(palace, target, markdown=markdown)
    assert files_under(thesis.parent) == {thesis: b"years of work"}


def test_markdown_stays_in_its_folder_and_is_not_mined_again(palace, notes, mine, tmp_path):
    wings = ["../../up", "/abs", "Case", "case", "..", "長" * 200]
    for number, wing in enumerate(wings):
        add(palace, f"Text {number}\n```\nopen fence", wing=wing)
    before = set(files_under(tmp_path))
    pages = files_under(export_to(palace, notes / "out", markdown=True))
    assert set(files_under(tmp_path)) - before == pages.keys()
    assert len({str(path).lower() for path in pages if path.suffix == ".md"}) == len(wings)
    assert all(any(f"> Text {n}\n> ```".encode() in page for page in pages.values()) for n in range(len(wings)))
    assert mine(notes)["drawers"] == 0


def test_an_export_has_the_accesses_of_the_last_seconds(palace, tmp_path):
    recall.get(palace, add(palace, "Opened just now.")["id"], 0)
    assert json.loads(export_to(palace, tmp_path / "all.jsonl").read_text().splitlines()[-1])["accesses"] == 1
