"""Promise: each profile stays connected, the user is told what is left to do, and `health` notices a dead hook."""

import json
import shutil
import subprocess

import pytest

from cortexd import agents
from cortexd.agents.health import checks
from cortexd.common.paths import PalacePaths
from support.harness import BIN, ROOT, files_under, write
from support.recorded_agents import cursor_event, send


@pytest.fixture
def health(user, monkeypatch):
    monkeypatch.setenv("HOME", str(user.files))
    return lambda: {check["name"]: check for check in checks(PalacePaths(user.home))}


def test_each_profile_stays_connected_whatever_the_next_setups_variables(user, tmp_path):
    profiles = [{"CLAUDE_CONFIG_DIR": str(user.files / name)} for name in ("work", "play")]
    for profile in profiles:
        user.setup("claude", service="systemd", **profile)
    user.setup("codex", service="systemd")
    assert [user.setup(service="systemd", **profile)["changes"] for profile in (*profiles, {})] == [[], [], []]
    user.install_in(tmp_path / "moved")
    user.setup()
    for name in ("work", "play"):
        assert "moved/cortex hook" in (user.files / name / "settings.json").read_text()
        server = json.loads((user.files / name / ".claude.json").read_text())["mcpServers"]["cortex"]
        assert server["env"]["CLAUDE_CONFIG_DIR"] == str(user.files / name)
    assert not (user.files / ".claude").exists()
    user.json("uninstall", "--yes")
    assert user.snapshot() == {}


def test_setup_says_once_what_the_user_must_still_do(user):
    assert "/hooks" in user.json("setup", "--agent", "codex", "--dry-run")["notices"][0]
    assert ["/hooks" in " ".join(user.setup("codex")["notices"]) for _ in range(2)] == [True, False]


def test_a_service_gets_the_proxy_and_the_certificates_but_no_password(user):
    variables = {"HTTPS_PROXY": "http://proxy.example:3128", "no_proxy": "localhost", "SSL_CERT_FILE": "/etc/ca.pem"}
    result = user.setup("codex", service="systemd", HTTP_PROXY="http://ana:Zq01vXk9@proxy.example", **variables)
    unit = (user.files / ".config/systemd/user/cortexd.service").read_text()
    assert all(f'"{name}={value}"' in unit for name, value in variables.items())
    assert b"Zq01vXk9" not in b"".join((files_under(user.files) | files_under(user.home)).values())
    assert any("HTTP_PROXY holds a password" in notice for notice in result["notices"])


def test_health_runs_each_hook_and_fails_once_the_program_has_moved(user, health, tmp_path):
    user.install_in(tmp_path / "old")
    user.setup(*agents.NAMES)
    assert [(check["ok"], check["last_heard"]) for check in health().values()] == [(True, None)] * len(agents.NAMES)
    assert "/hooks" in health()["codex"]["detail"]
    send(user, "cursor", cursor_event("sessionStart", tmp_path))
    assert [name for name, check in health().items() if check["last_heard"]] == ["cursor"]

    user.programs = (tmp_path / "old").rename(tmp_path / "new")
    assert all(not check["ok"] and "`cortex setup` again" in check["detail"] for check in health().values())
    [hook] = json.loads((user.files / ".copilot/hooks/cortexd.json").read_text())["hooks"]["PreToolUse"]
    assert subprocess.run(hook["bash"], shell=True, capture_output=True).returncode == 0  # or Copilot denies the call
    user.setup()
    write(user.files / ".codex" / "hooks.json", "{}")
    assert [name for name, check in health().items() if not check["ok"]] == ["codex"]


def test_the_health_command_fails_with_a_hook(user):
    user.setup("gemini")
    (user.files / ".gemini" / "settings.json").unlink()
    done = user.start().run("health")
    assert (done.returncode, "lacks our hooks" in done.stdout) == (1, True)


def test_the_plugins_hook_works_alone_and_gives_way_to_setups(user, tmp_path):
    plugin = shutil.copytree(ROOT / "plugin", tmp_path / "the plugin")
    [group] = json.loads((plugin / "hooks" / "hooks.json").read_text())["hooks"]["SessionStart"]

    def start(path):
        event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
        environment = user.env(PATH=f"{path}:/usr/bin:/bin", CLAUDE_PLUGIN_ROOT=str(plugin))
        told = subprocess.check_output(
            group["hooks"][0]["command"], shell=True, input=event, text=True, env=environment
        )
        return told, len(files_under(user.home / "events"))

    assert "not on the PATH" in json.loads(start("/nowhere")[0])["systemMessage"]
    assert start(BIN) == ("", 1)
    user.setup("claude")
    assert start(BIN) == ("", 1)
