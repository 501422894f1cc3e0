"""The `cortex` program, run as a user would."""

import json
import os
import re
import shutil
import subprocess

import pytest

from cortexd.cli.main import cortex as cortex_command
from support.harness import BIN, on_a_terminal, paragraphs, write


def test_a_first_session(unstarted, notes):
    write(notes / "ops" / "deploy.md", "# Deploy\n\nWe ship on Tuesdays with the blue-green script.\n")
    write(notes / "logo.png", "x")
    first = unstarted.run("init", "notes", cwd=notes.parent)
    assert first.stderr == ""
    assert all(part in first.stdout for part in ("1 file, 1 drawer in notes", "logo.png: binary", "Try next"))
    assert unstarted.json("init", notes)["embedded"] == 0

    [hit] = unstarted.json("search", "when", "do", "we", "release?", "--source", "ops", cwd=notes)["results"]
    assert f"{hit['score']:.0%}  {notes}/ops/deploy.md:1-3" in unstarted.run("search", "when do we release?").stdout
    assert len(unstarted.run("search", "deploy", "--brief").stdout.splitlines()) == 1
    assert "meaning " in unstarted.run("search", "deploy", "--explain").stdout
    assert "blue-green" in unstarted.run("get", hit["id"][:6]).stdout

    dashboard = unstarted.run().stdout
    assert all(part in dashboard for part in ("1 drawer in 1 wing", "watching", "up to date", "nightly"))
    status = unstarted.json()
    assert (status["drawers"], status["pending"], status["wings"][0]["name"]) == (1, 0, "notes")
    assert status["storage_bytes"] > 0
    assert "FAIL" not in unstarted.run("health").stdout
    assert "started" in unstarted.run("daemon", "logs").stdout


def test_every_command_prints_one_json_object_or_some_text(shared, notes):
    write(notes / "a.md", "text")
    drawer = shared.client.add("To be handled.")["id"]
    commands = [
        *(["status"], ["health"], ["sources"], ["list"], ["history"], ["remine", "--full"], ["completion", "zsh"]),
        *(["mine", notes, "--dry-run"], ["mine", notes], ["watch", notes], ["unwatch", notes, "--forget", "--yes"]),
        *(["pause", notes], ["resume"], ["pin", drawer], ["unpin", drawer], ["get", drawer, "--around", "2"]),
        *(["forget", drawer, "--yes"], ["undo"], ["daemon", "reload"], ["daemon", "logs"], ["daemon", "start"]),
    ]
    for as_json in (True, False):
        for command in commands:
            done = shared.run(*command, *(["--format", "json"] if as_json else []))
            assert done.returncode == 0, done.stderr
            assert isinstance(json.loads(done.stdout), dict) if as_json else done.stdout.strip()


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["serch", "x"], 2, "search"),
        (["daemon"], 2, "restart"),
        (["search"], 2, "QUERY"),
        (["search", " "], 2, "empty"),
        (["search", "x", "--limt", "3"], 2, "Did you mean --limit"),
        (["search", "x", "--since", "03/04/2026"], 2, "2026-04-03"),
        (["search", "x", "--since", "2026", "--until", "2020"], 2, "before since"),
        (["list", "--kind", "poem"], 2, "memory"),
        (["add", "x", "--importance", "7"], 2, "0 to 1"),
        (["add", "<private>all</private>"], 2, "Nothing was stored"),
        (["forget", "--yes"], 2, "exactly one"),
        (["mine", ""], 2, "empty"),
        (["mine", "/no/such/folder"], 1, "No such file"),
        (["unwatch", "/no/such/folder"], 1, "not a source"),
        (["remine", "--wing", "nowhere"], 1, "no wing"),
        (["get", "zzz"], 1, "No drawer"),
        (["forget", "--wing", "nowhere", "--yes"], 1, "No drawer"),
    ],
)
def test_a_mistake_gets_its_cause_and_the_right_status(shared, arguments, status, said):
    done = shared.run("--json", *arguments)
    assert done.returncode == status
    assert said in done.stderr
    assert said in json.loads(done.stdout)["error"]["message"]


def test_text_that_starts_with_a_dash_is_text(shared):
    added = shared.json("add", "- never use -x or --force push", "--wing", "dashes", "--importance", "high")
    for query in (["-x"], ["--force push"], ["--", "--force"]):
        done = shared.run("search", "--json", "--wing", "dashes", *query)
        assert json.loads(done.stdout)["results"][0]["id"] == added["id"]
    assert shared.client.get(added["id"])["importance"] == 0.8


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_any_locale_has_utf8_in_and_out(shared, encoding):
    c_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    added = shared.json("add", "-", "--wing", f"é{encoding}", stdin="東京の café".encode(encoding), **c_locale)
    assert added["wing"] == f"é{encoding}"
    assert "東京の café" in shared.run("search", "東京", "--wing", added["wing"], **c_locale).stdout


def test_stored_text_cannot_steer_the_terminal(shared, notes):
    write(notes / "a\x1b]0;title\x07.md", "mongoose \x1b[2J \x9b31m \u202e [bold]x[/bold]")
    shared.client.mine(notes)
    for arguments in (["search", "mongoose"], ["list"], ["search", "mongoose", "--json"]):
        screen = on_a_terminal(shared, *arguments, "--source", notes, NO_COLOR="1")
        assert "[bold]x[/bold]" in screen
        assert not set(screen) & set("\x1b\x07\x9b\u202e")
    assert "\x1b[" in on_a_terminal(shared, "search", "mongoose")


def test_destructive_commands_ask_first(shared):
    drawer = shared.client.add("Ask before this goes.", wing="ask")["id"]
    assert "--yes" in shared.run("forget", drawer).stderr
    assert "1 drawer" in on_a_terminal(shared, "forget", "--wing", "ask", typed=b"n\n")
    assert len(shared.drawers(wing="ask")) == 1
    assert "cortex undo" in on_a_terminal(shared, "forget", "--wing", "ask", typed=b"y\n")
    assert shared.drawers(wing="ask") == []


def test_a_terminal_gets_a_progress_bar_with_an_estimate(shared, notes):
    screen = on_a_terminal(shared, "mine", write(notes / "a.md", paragraphs(600, "bar")))
    assert all(part in screen for part in ("Embedding", "/600", "00:0", "left", "600 embedded"))


def test_a_closed_pipe_is_no_error(shared):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([BIN / "cortex", "status"], stdout=writing, stderr=subprocess.PIPE, env=shared.env())
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")
@pytest.mark.parametrize(("words", "expected"), [("cortex sea", "search"), ("cortex search --wing tabb", "tabbed")])
def test_bash_completes_commands_and_wings(shared, words, expected):
    shared.client.add("x", wing="tabbed")
    script = f"""eval "$(cortex completion bash)"; COMP_WORDS=({words}); COMP_CWORD={words.count(" ")}
                 _cortex_completion cortex; echo "${{COMPREPLY[@]}}" """
    environment = shared.env(PATH=f"{BIN}:{os.environ['PATH']}")
    assert subprocess.check_output(["bash", "-c", script], env=environment, text=True).strip() == expected


def test_help_lists_each_command_once_in_groups_with_the_everyday_ones_first(unstarted):
    groups = unstarted.run("--help").stdout.split("\n\n")
    groups = groups[[group.startswith("Options:") for group in groups].index(True) + 1 :]
    listed = [re.findall(r"^  (\S+)", group, re.MULTILINE) for group in groups]
    assert (groups[0].partition("\n")[0], listed[0][:2]) == ("Everyday:", ["search", "add"])
    assert sorted(name for names in listed for name in names) == sorted(cortex_command.commands)
    assert max(map(len, listed)) <= 10
