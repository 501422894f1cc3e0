"""Promise: a file that cannot be parsed costs bounded time and memory, says why, and loses nothing."""

import io
import json
import os
import shutil
import signal
import sys
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from cortexd.common import progress
from cortexd.common.settings import Mining, Settings
from cortexd.dmn.jobs import health
from cortexd.forgetting import removal
from cortexd.formats import block_passages
from cortexd.mining.parser import Parser
from cortexd.sources import intake
from cortexd.transcripts.agent_logs import zstd
from support.documents import pdf, word
from support.harness import eventually, is_running, write
from support.transcripts import chatgpt, claude, lines, zipped

GOOD = {
    "pdf": pdf([["Earlier text."]]),
    "docx": word(lambda document: document.add_paragraph("Earlier text.")),
    "ipynb": json.dumps({"cells": [{"source": "Earlier text."}]}),
    "html": "<p>Earlier text.",
    "zip": zipped({"conversations.json": [chatgpt("c", ["Earlier text."])]}),
    "jsonl.zst": zstd.compress(lines(claude("user", "Earlier text.", 1)).encode()),
}


def with_body(xml):
    with zipfile.ZipFile(io.BytesIO(GOOD["docx"])) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()} | {"word/document.xml": xml})


def pdf_with_stream(content):
    packed = zlib.compress(content, 1)
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%%%EOF"
    ) % (len(packed), packed)


def marked_encrypted(archive):
    flags = archive.index(b"PK\1\2") + 8
    return archive[:flags] + b"\1" + archive[flags + 1 :]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
BAD = [
    ("pdf", "encrypted", lambda: pdf([["Locked."]], password="pw")),
    ("pdf", "scanned", lambda: pdf([None, None], footer="{}")),
    ("pdf", "cut short", lambda: pdf([["One."], ["Two."]])[:-200]),
    ("pdf", "damaged", lambda: b"%PDF-1.4 nonsense %%EOF"),
    ("pdf", "no PDF", lambda: b""),
    ("pdf", "parser_memory_mb", lambda: pdf_with_stream(b" " * 2**28)),
    ("docx", "encrypted", lambda: b"\xd0\xcf\x11\xe0" + bytes(500)),
    ("docx", "cut short", lambda: GOOD["docx"][:-500]),
    ("docx", "zip bomb", lambda: with_body(" " * 70 * 2**20)),
    ("docx", "bomb", lambda: with_body(f'<!DOCTYPE d [<!ENTITY e0 "lol">{LAUGHS}]><document>&e9;</document>')),
    ("docx", "parser_memory_mb", lambda: with_body("<document>" + "<p a='' b='' c=''/>" * 800_000 + "</document>")),
    ("docx", "not a Word document", lambda: GOOD["zip"]),
    ("ipynb", "cut short", lambda: GOOD["ipynb"][:-5]),
    ("html", "nested too deeply", lambda: "<div>" * 100_000 + "text"),
    ("zip", "cut short", lambda: GOOD["zip"][:-30]),
    ("zip", "encrypted", lambda: marked_encrypted(GOOD["zip"])),
    ("zip", "zip bomb", lambda: zipped({"conversations.json": " " * 70 * 2**20})),
    ("zip", "neither ChatGPT's nor Claude's", lambda: zipped({"conversations.json": [{"talk": []}]})),
    ("jsonl.zst", "zip bomb", lambda: zstd.compress(b" " * 70 * 2**20)),
    ("jsonl.zst", "cut short", lambda: GOOD["jsonl.zst"][:-9]),
]


@pytest.fixture
def parses(monkeypatch):
    """The files that went to a parser."""
    paths, run = [], Parser.run
    monkeypatch.setattr(
        Parser, "run", lambda self, name, path, *more: paths.append(path) or run(self, name, path, *more)
    )
    return paths


@pytest.mark.parametrize(("ending", "reason", "make"), BAD)
def test_it_is_skipped_listed_and_left_until_it_changes(palace, notes, mine, stored, parses, ending, reason, make):
    palace.configure(Settings(mining=Mining(parser_memory_mb=256)))
    mine(write(path := notes / f"a.{ending}", GOOD[ending]).parent)
    before = stored("id")
    write(path, make())
    os.utime(write(notes / "b.html", "<p>Read after it."), (0, 0))
    [skipped] = mine(notes)["skipped"]
    assert reason in skipped["reason"]
    assert (stored("id")[:-1], stored()[-1]) == (before, "Read after it.")
    assert health._files(palace)["files"] == [skipped]
    parses.clear()
    assert (mine(notes)["skipped"], parses) == ([skipped], [])
    write(path, GOOD[ending])
    assert (mine(notes)["skipped"], stored("id")[:-1]) == ([], before)


def test_a_pdf_that_is_mostly_scans_gives_its_text_and_says_what_is_missing(notes, mine, stored):
    [skipped] = mine(write(notes / "a.pdf", pdf([["The cover has real text."], None, None])))["skipped"]
    assert "2 of 3 pages are scanned" in skipped["reason"]
    assert stored() == ["The cover has real text."]


def test_a_raised_limit_is_a_reason_to_try_again(palace, notes, mine):
    write(notes / "a.pdf", pdf([[f"Line {row} of page {page}." for row in range(50)] for page in range(9)]))
    for limits, reason in (
        (Mining(max_document_mb=0.001), "max_document_mb"),
        (Mining(max_file_mb=0.001), "of text"),
    ):
        palace.configure(Settings(mining=limits))
        assert reason in mine(notes)["skipped"][0]["reason"]
    palace.configure(Settings())
    assert mine(notes)["skipped"] == []


@pytest.mark.parametrize("python", ["/no/such/python", shutil.which("false")])
def test_a_parser_that_does_not_start_is_not_held_against_the_file(notes, mine, stored, monkeypatch, python):
    os.utime(write(notes / "a.pdf", GOOD["pdf"]), (0, 0))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", python)
        assert "did not start" in mine(notes)["skipped"][0]["reason"]
    assert (mine(notes)["skipped"], stored()) == ([], ["Earlier text."])


@pytest.mark.parametrize("ending", GOOD)
def test_a_file_that_was_a_pipe_for_a_while_is_no_longer_listed(notes, mine, stored, ending):
    mine(write(path := notes / f"a.{ending}", GOOD[ending]).parent)
    before = stored("id")
    path.unlink()
    os.mkfifo(path)
    assert "not a regular file" in mine(notes)["skipped"][0]["reason"]
    path.unlink()
    write(path, GOOD[ending])
    assert (mine(notes)["skipped"], stored("id")) == ([], before)


def test_what_is_forgotten_while_its_file_is_parsed_stays_out(palace, notes, mine, stored, monkeypatch):
    mine(write(notes / "a.pdf", pdf([["To be forgotten."]])))
    waiting, passages_of = stored("id"), block_passages.passages_of

    def forget_meanwhile(*arguments):
        while waiting:
            removal.forget(palace, waiting.pop())
        return passages_of(*arguments)

    monkeypatch.setattr(block_passages, "passages_of", forget_meanwhile)
    write(notes / "a.pdf", pdf([["To be forgotten."], ["New."]]))
    intake.remine(palace, progress.Caller())
    assert stored() == ["New."]


@pytest.fixture(scope="module")
def long_pdf():
    return pdf([[f"Line {row} of page {page}." for row in range(55)] for page in range(1500)])


def parser_of(cortex):
    def find():
        children = psutil.Process(cortex.process.pid).children()
        parsers = (child for child in children if "cortexd.mining.parser_child" in child.cmdline())
        return next((p for p in parsers if any(file.path.endswith(".pdf") for file in p.open_files())), None)

    return eventually(find)


@pytest.mark.parametrize(("fault", "reason"), [(signal.SIGSEGV, "crashed"), (signal.SIGSTOP, "took too long")])
def test_a_parser_that_crashes_or_hangs_takes_nothing_with_it(unstarted, notes, long_pdf, fault, reason):
    unstarted.configure("mining:\n  parser_seconds: 4\n")
    cortex = unstarted.start()
    cortex.client.watch(notes)
    write(notes / "a.pdf", long_pdf)
    (parser := parser_of(cortex)).send_signal(fault)
    write(notes / "b.md", "Saved meanwhile.")
    eventually(lambda: cortex.texts() == ["Saved meanwhile."])
    cortex.settle()
    report = cortex.json("health")
    assert reason in report["checks"][-1]["files"][0]["reason"]
    assert (report["ok"], is_running(parser.pid)) == (True, False)


def test_a_daemon_stops_while_its_parser_hangs_and_does_not_blame_the_file(cortex, notes, long_pdf):
    with ThreadPoolExecutor() as pool:
        pool.submit(cortex.run, "mine", write(notes / "a.pdf", long_pdf))
        (parser := parser_of(cortex)).send_signal(signal.SIGSTOP)
        cortex.stop()
    assert not is_running(parser.pid)
    cortex.start()
    eventually(lambda: cortex.client.status()["drawers"])
