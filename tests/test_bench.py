"""What `make bench` scores, and how it writes its page."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

from benchmarks.bench.report import Comparison, Result, comparison_table, publish
from support.harness import ROOT, write
from support.questions import code_questions, evidence_found, files_found

QUESTION = {"evidence": [{"file": "a/1.md", "text": "Bo: I moved to Oslo in May"}, {"file": "a/2.md", "text": "Yes!"}]}


def test_evidence_counts_only_within_the_first_4000_characters():
    answer = {"text": "bo - I moved to Oslo in"}
    assert evidence_found(QUESTION, [answer]) == 0.5
    assert evidence_found(QUESTION, [{"text": "x" * 3990}, answer]) == 0


def test_ranks_count_distinct_files():
    hits = [{"source": f"/data/{name}"} for name in ("b/1.md", "b/1.md", "a/1.md", "xa/2.md")]
    assert [files_found(QUESTION, hits, first) for first in (1, 2, 3)] == [0, 0.5, 0.5]
    assert files_found(QUESTION | {"any_file": True}, hits, 2) == 1


def test_the_questions_on_the_code_name_files_that_exist():
    files = {entry["file"] for question in code_questions() for entry in question["evidence"]}
    assert {file for file in files if not (ROOT / file).is_file()} == set() != files


def test_a_part_replaces_its_own_table_and_draws_its_chart(tmp_path):
    marked = "A\n<!-- make bench: peer -->\nold\n<!-- end -->\n<!-- make bench: other -->\nkept\n<!-- end -->\n"
    page, rows = write(tmp_path / "page.md", marked), [Comparison("a < b", "ms", 10.0, 125.0)]
    publish(page, "peer", Result(comparison_table(rows), rows))
    assert page.read_text() == marked.replace("old", f"\n{comparison_table(rows)}\n")
    assert "| a < b | 10.0 ms | 125 ms | 12.5× |" in page.read_text()
    *_, ours, theirs = ElementTree.parse(tmp_path / "page.svg").findall("{*}rect")
    assert int(theirs.get("width")) / int(ours.get("width")) == pytest.approx(12.5, rel=0.05)
    with pytest.raises(SystemExit, match="lacks the marks"):
        publish(page, "third", Result("new"))


def test_missing_data_is_named_before_any_work(tmp_path):
    command = [sys.executable, "-m", "benchmarks.bench", tmp_path, "peer"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, "docs/benchmarks.md says where" in done.stderr) == (2, True)
