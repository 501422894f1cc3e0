"""Promise: what ships installs and runs outside the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from support.harness import ROOT, git, write
from support.portal import Portal
from support.repositories import commit

pytestmark = [pytest.mark.packaging, pytest.mark.timeout(1200)]


@pytest.fixture
def checkout(tmp_path):
    """The working tree, as a repository of its own."""
    listed = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in listed.splitlines():
        if (ROOT / name).is_file():
            write(tmp_path / "checkout" / name, (ROOT / name).read_bytes())
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "all"]):
        git(tmp_path / "checkout", *arguments)
    return tmp_path / "checkout"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """An empty environment. Both forms share it, so that the dependencies are installed once."""
    folder = tmp_path_factory.mktemp("installed") / "a venv"
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_it_installs_and_runs_outside_the_checkout(unstarted, tmp_path, checkout, notes, programs, form):
    target = f"git+{checkout.as_uri()}"
    if form == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, checkout)
        [target] = tmp_path.glob("*.whl")
        assert {"cortexd/py.typed", "cortexd/systemd/cortexd.service"} <= set(zipfile.ZipFile(target).namelist())
    run(programs / "python", "-m", "pip", "uninstall", "--yes", "cortexd")
    run(programs / "python", "-m", "pip", "install", "--no-compile", target)
    shutil.rmtree(checkout)

    write(notes / "pet.md", "The kitten was taken to the veterinarian.")
    options = {"env": unstarted.env(), "cwd": notes}
    assert json.loads(run(programs / "cortex", "init", ".", "--json", **options))["embedded"] == 1
    assert "kitten" in run(programs / "cortex", "search", "animal doctor", **options)
    assert run(programs / "cortexd", "--version", **options).startswith("cortexd ")

    unstarted.programs = programs
    with Portal(unstarted) as portal:
        assert b"export" in portal.ok("GET", "/portal/pages/search.js")
        assert portal.ok("POST", "/api/search", {"text": "animal doctor"})["results"]

    options["env"] |= {"HOME": str(home := tmp_path / "home")}
    home.mkdir()
    run(programs / "cortex", "setup", "--agent", "claude", "--service", "none", "--yes", **options)
    run(programs / "cortex", "setup", "--service", "systemd", "--dry-run", **options)
    run(programs / "cortex", "memory", "add", "convention", "--title", "Kittens are weighed", **options)
    [group] = json.loads((home / ".claude" / "settings.json").read_text())["hooks"]["SessionStart"]
    assert str(programs) in group["hooks"][0]["command"]
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(notes)})
    assert "Kittens are weighed" in run("sh", "-c", group["hooks"][0]["command"], input=event, **options)


def test_make_run_sets_everything_up_and_shows_a_first_search(unstarted, checkout, tmp_path):
    environment = unstarted.env(VENV=None, MAKEFLAGS=None, PYTHON=sys.executable)
    reason = "Scan small scopes and rooms exactly\n\nChroma's graph loses vectors that are unlike the rest."
    made = commit(checkout, reason, {"cortexd/search/scan.txt": ""})
    shown = run("make", "run", cwd=checkout, env=environment)
    assert f"commit {made[:7]}" in shown.partition("$ cortex search")[2]
    folder = write(tmp_path / "it's $my notes" / "a.md", "text").parent
    assert "1 file, 1 drawer" in run("make", "run", f"DIR={folder}", cwd=checkout, env=environment)
