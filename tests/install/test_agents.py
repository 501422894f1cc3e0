"""Promise: setup connects each agent and disturbs nothing, and uninstall takes back just that."""

import codecs
import json
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from support.agent import BARE_PATH, Conversation
from support.harness import BIN, ROOT, eventually, files_under, on_a_terminal, write
from support.transcripts import claude, lines

AGENTS = ("claude", "codex", "gemini", "cursor", "copilot", "opencode")
SERVERS_IN = (
    ".claude.json",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".cursor/mcp.json",
    ".copilot/mcp-config.json",
)
THEIR_FILES = {
    ".claude/settings.json": '{\n    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}\n}',
    ".claude/CLAUDE.md": "# Mine\n",
    ".claude.json": '{"numStartups":3,"cost":1.50,"name":"Zo\\u00eb","mcpServers":{"db":{"command":"db"}}}',
    ".codex/config.toml": '# mine\r\nmodel = "o5"\r\n\r\n[mcp_servers.db]\r\ncommand = "db"',
    ".gemini/settings.json": codecs.BOM_UTF8 + b'{\r\n\t// dark\r\n\t"theme": "Dracula" // really\r\n}\r\n',
    ".cursor/mcp.json": "",
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "say done"}]}}',
    ".copilot/mcp-config.json": "{ }",
    ".config/opencode/opencode.jsonc": '{\n  // mine\n  "theme": "nord",\n  "mcp": {"db": {"type": "local"},},\n}\n',
}


@pytest.fixture
def lived_in(user):
    for name, content in THEIR_FILES.items():
        write(user.files / name, content).chmod(0o640)
    settings = user.files / ".claude" / "settings.json"
    settings.symlink_to(settings.rename(user.files / "dotfiles.json"))


def server_in(path):
    if path.suffix == ".toml":
        return tomllib.loads(path.read_text())["mcp_servers"]["cortex"]
    return json.loads(path.read_text())["mcpServers"]["cortex"]


@pytest.mark.parametrize("is_lived_in", [False, True])
def test_a_second_setup_changes_nothing_and_uninstall_restores_every_byte(request, user, is_lived_in):
    if is_lived_in:
        request.getfixturevalue("lived_in")
    before = user.snapshot()
    assert len(user.setup(*AGENTS)["changes"]) == 20
    after, record = user.snapshot(), (user.home / "setup.json").read_bytes()
    assert all(b'"mcp"' in after[user.files / name][1] for name in SERVERS_IN)
    assert {path: after[path][0] for path in before} == {path: mode for path, (mode, _) in before.items()}
    assert b"say done" not in record

    assert user.setup(*AGENTS)["changes"] == user.json("setup", "--yes")["changes"] == []
    assert (user.snapshot(), (user.home / "setup.json").read_bytes()) == (after, record)
    assert "pip uninstall cortexd" in user.json("uninstall", "--yes")["package_removal"]
    assert user.snapshot() == before
    assert user.json("uninstall", "--yes")["changes"] == []


@pytest.mark.usefixtures("lived_in")
def test_edits_between_setup_and_uninstall_are_kept(user):
    edits = {
        ".claude/settings.json": (b"say done", b"say finished"),
        ".claude.json": (b'"numStartups":3', b'"numStartups":4,"tips":[]'),
        ".codex/config.toml": (b'"o5"', b'"o6"'),
        ".gemini/settings.json": (b"// dark", b'"vimMode": true,'),
    }
    expected = {name: (user.files / name).read_bytes().replace(*edit) for name, edit in edits.items()}
    user.setup(*AGENTS)
    for name, edit in edits.items():
        write(user.files / name, (user.files / name).read_bytes().replace(*edit))
    skill = write(user.files / ".claude/skills/cortex/SKILL.md", "My own words.")
    assert user.setup(*AGENTS)["changes"] == []
    assert "You have edited" in user.json("uninstall", "--yes")["notices"][0]
    assert {name: (user.files / name).read_bytes() for name in edits} == expected
    assert skill.read_text() == "My own words."


def test_a_file_that_cannot_be_used_is_left_alone_and_holds_up_no_other(user):
    broken = {
        ".claude/settings.json": '{"a": 1} // Claude Code allows no comment',
        ".codex/config.toml": "model = ",
        ".gemini/settings.json": b"\0\1\2",
    }
    paths = [write(user.files / name, content) for name, content in broken.items()]
    paths.append(write(user.files / ".cursor/mcp.json", "{}"))
    paths[-1].chmod(0o444)
    before = [path.read_bytes() for path in paths]
    done = user.run("setup", "--service", "none", "--yes")
    assert done.returncode == 1
    for cause in ("settings.json alone: it is not valid JSON", "not valid TOML", "not text", "read-only"):
        assert cause in done.stderr
    assert [path.read_bytes() for path in paths] == before
    assert server_in(user.files / ".claude.json")["args"] == ["mcp"]

    write(paths[1], "")
    user.run("setup", "--yes")
    assert server_in(paths[1])["args"] == ["mcp"]


@pytest.mark.parametrize("killed_at", range(1, 9))
def test_a_setup_that_is_killed_leaves_nothing_after_an_uninstall(user, killed_at):
    write(user.files / ".claude/settings.json", "{}")
    before = user.snapshot()
    dying = f"""if True:
        import itertools, os, runpy
        replace, calls = os.replace, itertools.count(1)
        os.replace = lambda *paths: os._exit(9) if next(calls) == {killed_at} else replace(*paths)
        runpy.run_path({str(BIN / "cortex")!r}, run_name="__main__")"""
    setup = [sys.executable, "-c", dying, "setup", "--agent", "claude", "--service", "none", "--yes"]
    assert subprocess.run(setup, env=user.env()).returncode == 9
    user.json("uninstall", "--yes")
    assert (user.snapshot(), list(user.home.glob("*.tmp"))) == (before, [])


def test_an_uninstall_that_met_a_broken_file_is_finished_by_the_next(user):
    user.setup("codex", "cursor")
    whole = (path := user.files / ".cursor" / "mcp.json").read_text()
    write(path, whole + "}")
    done = user.run("uninstall", "--yes", "--purge-data")
    assert (done.returncode, "not valid JSON" in done.stderr, path.read_text()) == (1, True, whole + "}")
    write(path, whole)
    user.json("uninstall", "--yes", "--purge-data")
    assert (user.snapshot(), user.home.exists()) == ({}, False)


@pytest.mark.usefixtures("lived_in")
def test_nothing_changes_without_consent(user):
    before = user.snapshot()
    preview = user.json("setup", "--service", "systemd", "--dry-run")
    assert preview["agents"] == list(AGENTS)
    assert "UserPromptSubmit" in user.run("setup", "--dry-run").stdout
    unasked = user.run("setup")
    assert (unasked.returncode, "--yes" in unasked.stderr, "config.toml" in unasked.stderr) == (2, True, True)
    assert (user.snapshot(), user.home.exists()) == (before, False)

    assert user.setup(*AGENTS, service="systemd")["changes"] == preview["changes"]
    after, preview = user.snapshot(), user.json("uninstall", "--dry-run")
    assert user.run("uninstall").returncode == 2
    assert "Nothing was changed" in on_a_terminal(user, "uninstall", typed=b"\n")
    assert user.snapshot() == after
    assert user.json("uninstall", "--yes")["changes"] == preview["changes"]


@pytest.mark.usefixtures("lived_in")
def test_the_wizard_asks_for_agents_folders_and_a_service(user, notes):
    before, answers = user.snapshot(), f"n\n\nno\nn\nn\nn\n/nowhere\n{notes}\n\nupstart\nlaunchd\n"
    declined = on_a_terminal(user, "setup", typed=f"{answers}n\n".encode())
    assert user.snapshot() == before
    for said in ("Found Gemini CLI", "nothing at '/nowhere'", "Type one of", "config.toml", "Nothing was changed"):
        assert said in declined
    assert f"{notes}: your folder" in on_a_terminal(user, "setup", typed=f"{answers}y\n".encode()).partition("[y/N]")[2]
    changed = {path.name for path, state in user.snapshot().items() if state != before.get(path) and path.is_file()}
    assert changed == {"config.toml", "hooks.json", "local.cortexd.plist"}


def test_agents_find_the_program_and_the_palace_with_a_bare_path(user, odd_paths, notes):
    user.setup(*AGENTS)
    for name in SERVERS_IN:
        server = server_in(user.files / name)
        assert (server["command"], server["env"]["CORTEX_HOME"]) == (str(odd_paths / "cortex"), str(user.home))
    chat = Conversation(user, notes)
    chat.prompt("Hello", CORTEX_HOME=None)
    assert len(list((user.home / "events").iterdir())) == 1

    _, front, body = (user.files / ".claude/skills/cortex/SKILL.md").read_text().split("---\n")
    assert yaml.safe_load(front)["name"] == "cortex"
    [command] = (line for line in body.splitlines() if line.startswith("    "))
    shown = subprocess.check_output(f"{command} uninstall --dry-run", shell=True, env={"PATH": BARE_PATH}, text=True)
    assert "the /cortex command" in shown


def test_a_path_that_an_agent_would_expand_or_no_file_can_hold_is_refused(user, tmp_path):
    user.install_in(tmp_path / "$USER")
    done = user.run("setup", "--agent", "gemini", "--service", "none", "--yes")
    assert (done.returncode, "to hold a variable" in done.stderr, user.snapshot()) == (1, True, {})
    user.install_in(tmp_path / "two\nlines")
    done = user.run("setup", "--service", "cron", "--yes")
    assert (done.returncode, "line break" in done.stderr) == (2, True)


@pytest.mark.parametrize("is_lived_in", [False, True])
def test_setup_from_another_installation_replaces_the_entries(request, user, tmp_path, is_lived_in):
    if is_lived_in:
        request.getfixturevalue("lived_in")
    before = user.snapshot()
    for name in ("old place", "new place"):
        user.install_in(tmp_path / name)
        changes = user.setup(*AGENTS)["changes"]
    assert [change["action"] for change in changes] == ["update"] * 13
    assert not any(b"old place" in content for _, content in user.snapshot().values() if isinstance(content, bytes))
    user.json("uninstall", "--yes")
    assert user.snapshot() == before


def test_agents_are_found_where_their_variables_say(user):
    paths = {"CLAUDE_CONFIG_DIR": "a", "CODEX_HOME": "b", "GEMINI_CLI_HOME": "c"}
    user.setup(*AGENTS[:3], **{name: str(user.files / folder) for name, folder in paths.items()})
    files = {str(path.relative_to(user.files)) for path in user.snapshot() if path.is_file()}
    claude_files = {"a/settings.json", "a/.claude.json", "a/skills/cortex/SKILL.md"}
    assert files == {*claude_files, "b/config.toml", "b/hooks.json", "c/.gemini/settings.json"}
    user.json("uninstall", "--yes")
    assert user.snapshot() == {}


def test_setups_at_the_same_moment_lose_no_record(user):
    with ThreadPoolExecutor() as pool:
        list(pool.map(user.setup, AGENTS))
    assert all((user.files / name).exists() for name in SERVERS_IN)
    user.json("uninstall", "--yes")
    assert user.snapshot() == {}


def test_transcripts_are_watched_until_uninstall_and_the_palace_stays_unless_told(user, notes):
    del user.environment["CORTEX_AUTOSTART"]
    user.json("watch", write(notes / "a.md", "A note.").parent)
    user.json("setup", "--agent", "claude", "--service", "none", "--watch", notes, "--yes")
    assert [backup["trigger"] for backup in user.client.backup_list()["backups"]] == ["setup"]
    transcript = write(user.files / ".claude/projects/-shop/s1.jsonl", lines(claude("user", "Walruses are in.", 0)))
    eventually(lambda: user.texts(kind="conversation"))

    assert "Your memories stay" in user.run("uninstall", "--yes").stdout
    assert user.pid() is None
    watched = {source["path"]: source["watched"] for source in user.json("sources")["sources"]}
    assert watched == {str(notes): True}
    assert len(user.texts()) == 2

    strangers = [write(user.home / "config.yaml", "{}"), write(user.home / "mine.txt", "")]
    user.json("uninstall", "--yes", "--purge-data")
    assert (sorted(user.home.iterdir()), transcript.exists()) == (strangers, True)


def test_transcripts_are_watched_by_a_daemon_that_starts_later(user):
    user.setup("claude")
    write(user.files / ".claude/projects/-shop/s1.jsonl", lines(claude("user", "Walruses are in.", 0)))
    assert eventually(user.start().texts) == ["User: Walruses are in."]


@pytest.mark.parametrize("is_renewed", [False, True])
@pytest.mark.parametrize("version", [1, 2])
def test_a_setup_of_each_format_is_renewed_and_taken_back(user, version, is_renewed):
    fixture = (ROOT / "tests" / "fixtures" / f"setup-{version}.json").read_text()
    fixture = json.loads(fixture.replace("/home/user", str(user.files)))
    for name, text in fixture["after"].items():
        write(user.files / name, text)
    write(user.home / "setup.json", json.dumps(fixture["record"]))
    if is_renewed:
        assert {"claude", "codex"} <= {*user.setup()["agents"]}
        assert "hook --agent codex" in (user.files / ".codex" / "hooks.json").read_text()
    user.json("uninstall", "--yes")
    assert files_under(user.files) == {user.files / name: text.encode() for name, text in fixture["before"].items()}


@pytest.mark.parametrize(("record", "said"), [('{"format": 3}', "newer"), ('{"format": 1, "ma', "damaged")])
def test_a_record_that_is_newer_or_damaged_is_refused(user, record, said):
    write(user.home / "setup.json", record)
    for command in (["setup", "--agent", "codex"], ["uninstall", "--purge-data"]):
        done = user.run(*command, "--yes")
        assert (done.returncode, said in done.stderr) == (1, True)
    assert (user.snapshot(), (user.home / "setup.json").read_text()) == ({}, record)
