"""Promise: a member's work is shared only if it is in a team's project, and only with that project."""

import json

import pytest

from cortexd.common.errors import CortexError
from support.harness import Cortex, git

ERROR = "KeyError: 'DB_URL'"


def cure(client, folder, change):
    git(folder, "init")
    for step in ({"command": "make", "outcome": "failed", "output": ERROR}, {"command": change}, {"command": "make"}):
        client.observe(change, cwd=folder, **step)


def all_seen_by(client, folder):
    return str([client.fix(ERROR, cwd=folder), client.evolve_review(), client.search(ERROR), client.status()["wings"]])


def test_what_is_learned_stays_with_its_project_or_its_user(host, tmp_path):
    host.start()
    ana, ben, eva = (host.add(name, *projects).client for name, *projects in (("ana", "api"), ("ben", "api"), ("eva",)))
    cure(ana, hobby := tmp_path / "aardwolf", "./narwhal.sh")
    ana.evolve(ERROR, fix="Run `./narwhal.sh`", cause="walrus", by_agent=True, cwd=hobby)
    cure(ana, api := tmp_path / "api", "./seed.sh")
    assert "narwhal" in str(ana.fix(ERROR, cwd=hobby))
    for word in ("aardwolf", "narwhal", "walrus"):
        assert word not in all_seen_by(ben, hobby) + all_seen_by(ben, api) + all_seen_by(eva, hobby)
    assert [one["fix"] for one in ben.fix(ERROR, cwd=api)["matches"]] == ["Run `./seed.sh`"]
    assert ("seed" in all_seen_by(eva, api), ben.fix(ERROR, cwd=hobby)["matches"]) == (False, [])
    ana.evolve(ERROR, fix="Export DB_URL.", files=[hobby / "a.py"], cwd=hobby)
    assert ("Export DB_URL." in all_seen_by(eva, api), "aardwolf" in all_seen_by(eva, api)) == (True, False)


def test_what_the_whole_team_was_given_before_goes_back_to_its_owner(host, tmp_path):
    host.start()
    ana, ben = host.add("ana", "api").client, host.add("ben").client
    ana.add("A note.", cwd="/srv/hobby")
    host.stop()
    with Cortex(host.home / "team" / "errors") as errors:
        for wing in ("api", "hobby", "unknown"):
            cure(errors.start().client if wing == "api" else errors.client, tmp_path / wing, f"./{wing}.sh")
        errors.client.evolve(ERROR, fix="Export DB_URL.", cwd=tmp_path / "hobby")
    host.start()
    assert (".sh" in all_seen_by(ben, "/srv/hobby"), "Export DB_URL." in all_seen_by(ben, "/srv/hobby")) == (
        False,
        True,
    )
    assert all(f"./{wing}.sh" in str(ana.fix(ERROR, cwd=f"/srv/{wing}")) for wing in ("api", "hobby"))
    [line] = (host.home / "team" / "unclaimed-fixes.jsonl").read_text().splitlines()
    assert json.loads(line)["fixes"][0]["text"] == "Run `./unknown.sh`"


def test_a_lost_roster_fails_health_and_gives_no_palace_away(host):
    host.start().add("ana", "api").client.add("Ana's own.")
    host.stop()
    for path in (host.home / "team").glob("team.db*"):
        path.unlink()
    [failed] = [check for check in host.start().client.health()["checks"] if not check["ok"]]
    assert "projects/api, users/ana" in failed["detail"]
    root = host.add("root", admin=True).client
    for adding in (lambda: host.add("ana"), lambda: host.add("ANA"), lambda: root.team_project_add("api")):
        with pytest.raises(CortexError, match="--take-over"):
            adding()
    with pytest.raises(CortexError, match="on the server"):
        root.team_user_add("ana", take_over=True)
    host.tokens["ana"] = host.json("team", "user", "add", "ana", "--take-over")["token"]
    host.json("team", "project", "add", "api", "ana", "--take-over")
    assert host.rpc("ana", "list", {})["result"]["results"][0]["text"] == "Ana's own."
    assert host.client.health()["ok"]
