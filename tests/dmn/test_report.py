"""Promise: each item of the weekly report has its evidence, and a command that works."""

import json
import re
import shlex
import stat
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from cortexd import CortexError
from cortexd.cli import framework, main
from cortexd.common.dates import DAY
from support.harness import ROOT, files_under, write
from support.in_process import run_dmn
from support.story import LOCKED, Story

SECTIONS = {"promotions": 2, "rules": 1, "contradictions": 1, "files": 1, "decay": 1, "health": 0}


@pytest.fixture
def story(client, clock, project):
    client.services.health = lambda: {"ok": True, "checks": []}  # this palace has no vector index
    Story(client, clock, project).live()


def sections(client):
    client.dmn_run("report")
    return {section["name"]: section["items"] for section in client.report()["sections"]}


def test_the_report_is_short_and_like_the_one_in_the_docs(client, story):
    report = client.report()
    assert {section["name"]: section["total"] for section in report["sections"]} == SECTIONS
    assert all(item["evidence"] and item["actions"] for items in sections(client).values() for item in items)
    assert len(report["markdown"].split()) < 400
    assert re.fullmatch(r".*/reports/\d{4}-W\d\d\.md", report["path"])
    path = Path(report["path"])
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (report["markdown"] + "\n", 0o600)
    assert json.loads(path.with_suffix(".json").read_text())["sections"] == report["sections"]
    titles = re.findall(r"(?m)^(?:##|\d\.) .*", report["markdown"])
    assert [title for title in titles if title not in (ROOT / "docs" / "review.md").read_text()] == []


@pytest.mark.parametrize("choice", [0, -1])
def test_each_command_settles_its_item_from_any_folder(client, story, project, monkeypatch, choice):
    monkeypatch.setattr(framework, "Client", lambda **_: client)
    monkeypatch.chdir("/")
    before = [item for items in sections(client).values() for item in items]
    for item in before:
        words = shlex.split(item["actions"][choice]["command"])[1:]
        done = CliRunner().invoke(
            main.cortex, words + ["--yes"] * (words[0] in ("promote", "demote")), obj=framework.CliSession()
        )
        assert done.exit_code == 0, (words, done.output, done.exception)
    after = sections(client)
    assert [item["title"].partition(":")[0] for item in after.pop("rules")] == ["Too early to say"] * 2 * (choice == 0)
    assert not any(after.values())
    assert any("uv sync" in path.read_text() for path in project.glob("*.md")) == (choice == 0)


def test_a_rule_that_does_not_help_is_called_out(client, story):
    assert sections(client)["rules"][0]["title"].startswith("Working")
    for _ in range(3):
        client.evolve(LOCKED)
    [item] = sections(client)["rules"]
    assert (item["title"].startswith("Not working"), "3 times in the 28 days since" in item["evidence"][0]) == (
        True,
        True,
    )


def test_a_failed_check_comes_first(palace, client):
    run_dmn(palace, "weekly")
    assert re.search(r"\A[^\n]*\n\n[^\n]*1 health problem.\n\n## Health\n\n- .*index", client.report()["markdown"])


def test_stored_text_stays_text(palace, client):
    for number in (1, 2):
        client.add(
            f"<script>alert({'`' * 2})</script>\n[x](http://a.invalid) \x1b[31m | holds {number} times", wing="w"
        )
    run_dmn(palace, "consolidate")
    assert len(sections(client)["contradictions"]) == 1
    page = MarkdownIt().render(client.report()["markdown"])
    assert ("&lt;script&gt;" in page, "<script" in page, "<a " in page, "\x1b" in page) == (True, False, False, False)


def test_a_purge_reaches_the_reports(palace, client, story):
    note = client.search("unpaid orders 60 minutes")["results"][0]["id"]
    assert any(b"after 60 minutes" in content for content in files_under(palace.paths.reports).values())
    client.forget(note, purge=True)
    assert [path for path, content in files_under(palace.paths.data).items() if b"after 60 minutes" in content] == []
    assert "pnpm" in client.report()["markdown"]


def test_reports_are_listed_and_pruned_and_bad_ones_are_refused(palace, client, clock, monkeypatch):
    assert (client.report()["path"], client.report_list()["reports"]) == (None, [])
    clock.now = 1_766_400_000  # the last week of 2025
    for _ in range(3):
        run_dmn(palace, "report")
        clock.now += 7 * DAY
    monkeypatch.setattr("cortexd.store.reports._WEEKS_KEPT", 2)
    assert client.report("2026-w01")["previous_week"] == "2025-W52"
    run_dmn(palace, "prune")
    assert [entry["week"] for entry in client.report_list()["reports"]] == ["2026-W02", "2026-W01"]
    with pytest.raises(CortexError, match="report --list"):
        client.report("../cortex")
    for content, words in (
        ('{"format": 2}', "Upgrade cortexd"),
        ("{", "cannot be read"),
        ('{"format": 1}', "cannot be read"),
    ):
        write(Path(palace.paths.reports) / "2026-W02.json", content)
        with pytest.raises(CortexError, match=words):
            client.report()
    assert run_dmn(palace, "report")["report"]["ok"]
