"""How `make bench` writes its page, and what it says without data."""

import itertools
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from benchmarks.bench.report import Comparison, Result, comparison_table, publish
from support.harness import ROOT, write
from support.transcripts import claude, lines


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


def test_the_replay_is_skipped_with_the_reason_or_run_and_published(tmp_path):
    page = write(tmp_path / "page.md", "<!-- make bench: learning -->\nold\n<!-- end -->\n")
    command = [sys.executable, "-m", "benchmarks.bench", tmp_path, "peer", "learning", "--page", page]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, "REPLAY=FILE" in done.stdout, "old" in page.read_text()) == (0, True, True)
    data, labels = tmp_path / "conversations", []
    for project, number, label in itertools.product(("blog", "shop"), (1, 2), ("lasting", "not")):
        name = f"{label}{number}.jsonl"
        write(data / "corpus" / project / name, lines(claude("user", f"we should {label} it {number}", number)))
        labels.append({"project": project, "session": name, "uuid": f"u{number}", "label": label})
    write(data / "lessons.jsonl", lines(*labels))
    script = """import json, sys
from cortexd.memories.extraction.weights import WEIGHTS
print(json.dumps({"lasting turns caught %": [100 * (WEIGHTS["bias"] < -3) + 10 * (sys.argv[2] == "shop"), 3]}))"""
    subprocess.run([*command, "--replay", write(tmp_path / "replay.py", script)], cwd=ROOT, check=True)
    assert [part in page.read_text() for part in ("| 5.0% of 6 |", "| shop | 10.0% of 3 |")] == [True, True]
