"""Promise: `cortex`, hooks and MCP work against a team as they do alone. A fix reaches the others; a note does not."""

import json
import socket
from contextlib import ExitStack

import mcp
import pytest

from cortexd import CortexError
from cortexd.common import team_link
from cortexd.common.paths import PalacePaths
from support.agent import Conversation, set_up
from support.chroma_server import Chroma, free_port
from support.harness import BIN, Cortex, eventually, files_under, git, write
from support.teams import Host

MISSING = "ModuleNotFoundError: No module named 'yaml'"
GUIDE = "To rotate the signing keys, run the rotation job and then restart the gateway."


@pytest.fixture(scope="module")
def team(tmp_path_factory, model_folder):
    """Over TLS, with its vectors on a Chroma server."""
    folder = tmp_path_factory.mktemp("team")
    with ExitStack() as running:
        chroma = running.enter_context(Chroma(folder / "chroma"))
        host = running.enter_context(Host(folder, tls=True, config=f"index:\n  url: {chroma.url}\n")).start()
        host.json("team", "project", "add", "api")
        host.json("watch", write(folder / "docs" / "keys.md", GUIDE).parent, "--layer", "knowledge", "--wing", "api")
        yield host


def newcomer(host, name, *projects):
    """Joins as the manual says, connects Claude Code, and has a checkout of api."""
    home = host.folder / f"home-{name}"
    git(home / "api", "init")
    (home / "api" / "src").mkdir()
    machine = Cortex(home / ".local/share/cortexd", HOME=str(home), CORTEX_HOME=None)
    token = host.run("team", "user", "add", name).stdout.splitlines()[-1]
    for project in projects:
        host.json("team", "project", "add", project, name)
    joined = machine.json("team", "join", host.url, "--ca", host.authority, stdin=f"{token}\r\n".encode())
    assert (joined["user"], joined["projects"]) == (name, list(projects))
    assert machine.json("setup", "--agent", "claude", "--yes")["service"] == "none"
    return machine, home / "api"


@pytest.fixture(scope="module")
def ana(team):
    return newcomer(team, "ana", "api")


@pytest.fixture(scope="module")
def bo(team):
    return newcomer(team, "bo")


@pytest.fixture(scope="module")
def ivy(team):
    return newcomer(team, "ivy", "api")


def test_a_fix_that_one_agent_finds_is_told_to_its_project_and_its_conversation_is_not(ana, bo, ivy):
    hers = Conversation(ana[0], ana[1] / "src")
    assert hers.start() == ""
    hers.prompt("Always use tabs in the payroll module.")
    hers.run("python report.py", MISSING)
    hers.run("pip install pyyaml")
    hers.run("python report.py")
    hers.answer("The report runs again.")
    hers.end()
    ana[0].settle()

    assert Conversation(*bo).run("python export.py", MISSING) == ""
    his = Conversation(*ivy)
    assert his.start() == ""
    assert "pip install pyyaml" in (told := his.run("python export.py", MISSING))
    assert "learned in api" in told
    assert ivy[0].json("search", "tabs in the payroll module", "--layer", "recall")["results"] == []
    assert "Always use tabs" in Conversation(*ana).start()
    assert "payroll" in ana[0].json("diary", cwd=ana[1] / "src")["results"][0]["content"]
    assert not (ana[0].home / "cortex.db").exists()


def test_a_manual_reaches_the_members_of_its_project_while_they_are(team, ana, bo):
    question = "How do I rotate the signing keys of the gateway?"
    assert GUIDE in Conversation(*ana).prompt(question)
    assert GUIDE in ana[0].run("search", question).stdout
    assert GUIDE not in Conversation(*bo).prompt(question) + bo[0].run("search", question).stdout
    team.json("team", "project", "add", "api", "bo")
    passage = bo[0].top(question)
    assert passage["text"] == GUIDE
    assert "Only an administrator" in bo[0].run("forget", passage["id"], "--yes").stderr
    team.json("team", "project", "remove", "api", "bo")
    assert "No drawer has the id" in bo[0].run("get", passage["id"]).stderr


def test_the_router_weighs_notes_and_manuals_as_in_one_palace(team, ana):
    note = ana[0].client.add("We decided to rotate the signing keys of the gateway on Mondays.", wing="api")
    how, what = (
        ana[0].client.search(question, explain=True, limit=2, budget=500, marks=True)["results"]
        for question in ("how to rotate the signing keys", "what did we decide on the signing keys?")
    )
    assert [(hit["layer"], hit["explain"]["layer"] < 0) for hit in how] == [("knowledge", False), ("recall", True)]
    assert [(hit["layer"], hit["explain"]["layer"] < 0) for hit in what] == [("recall", False), ("knowledge", True)]
    assert ana[0].client.get(note["id"])["accesses"] == 3
    with pytest.raises(CortexError, match="No link leads"):
        ana[0].client.memory_link(note["id"], how[0]["id"], "about")
    listed = [ana[0].client.list(limit=1, offset=at) for at in range(ana[0].client.status()["drawers"])]
    assert len({page["results"][0]["id"] for page in listed}) == listed[0]["total"]


@pytest.mark.anyio
async def test_mcp(ana, ivy):
    async def call(user, *calls):
        command = {"command": str(BIN / "cortex"), "args": ["mcp"], "env": user[0].env(), "cwd": user[1] / "src"}
        async with mcp.Client(mcp.StdioServerParameters(**command)) as client:
            return [(await client.call_tool(tool, arguments)).content[0].text for tool, arguments in calls]

    error, search = {"error": "bash: jq: command not found"}, ("cortex_search", {"query": "my dentist"})
    add, teach = ("cortex_add", {"text": "The dentist is on Friday."}), error | {"fix": "apt install jq"}
    added, _, found = await call(ana, add, ("cortex_evolve", teach), search)
    assert (json.loads(added)["wing"], "Friday" in found) == ("api", True)
    fix, found = await call(ivy, ("cortex_fix", error), search)
    assert ("apt install jq" in fix, "Friday" in found) == (True, False)


def test_undo_takes_back_ones_own_last_step_wherever_it_went(ana, bo):
    her, him = ana[0].client, bo[0].client
    steps = [her.add("First."), her.evolve("OSError: no lamp", fix="Buy one."), her.add("Third.")]
    his = him.evolve("KeyError: 'shade'", fix="Draw it.")
    assert [one["id"] for one in her.history(limit=3)["operations"]] == [step["operation"] for step in steps[::-1]]
    with pytest.raises(CortexError, match="No operation has the id"):
        her.undo(his["operation"])
    for step in steps[::-1]:
        assert her.history_show(her.undo()["operation"])["undoes"] == step["operation"]
    assert (him.fix("OSError: no lamp")["matches"], len(her.fix("KeyError: 'shade'")["matches"])) == ([], 1)
    with pytest.raises(CortexError, match=r"Add this line: - If you see `KeyError: 'shade'`: Draw it\."):
        her.promote(his["pattern"])


def test_a_pause_covers_the_users_own_checkout_and_its_worktrees(ana, bo, tmp_path):
    git(ana[1], "commit", "--allow-empty", "-m", "start")
    git(ana[1], "worktree", "add", tmp_path / "branch")
    assert ana[0].json("add", "From a worktree.", cwd=tmp_path / "branch")["wing"] == "api"
    assert "is not a folder" in ana[0].run("pause", tmp_path / "nowhere").stderr
    ana[0].json("pause", ana[1] / "src")
    hers = Conversation(ana[0], tmp_path / "branch")
    hers.run("make", error := "make: *** No rule to make target 'hush'.  Stop.")
    hers.run("touch hush")
    hers.run("make")
    assert (bo[0].client.fix(error)["matches"], bo[0].client.status()["paused"]) == ([], [])
    ana[0].json("resume", tmp_path / "branch")
    assert ana[0].client.status()["paused"] == []


def test_a_palace_moves_into_the_team_and_out_again(team, tmp_path):
    with Cortex(tmp_path / "laptop") as laptop:
        laptop.json("add", "The spare key is under the fern.")
        token = team.client.team_user_add("cy")["token"]
        joined = laptop.run("team", "join", team.url, "--ca", team.authority, stdin=token.encode())
        assert "To bring it along" in joined.stderr
        assert "fern" not in laptop.run("search", "fern").stdout
        laptop.json("export", "mine.jsonl", cwd=tmp_path, CORTEX_TEAM="0")
        assert [laptop.json("import", "mine.jsonl", cwd=tmp_path)["drawers"] for _ in range(2)] == [1, 0]
        laptop.json("add", "The bins go out on Monday.")
        assert laptop.json("export", "mine.jsonl", cwd=tmp_path)["drawers"] == 2

        bad = write(tmp_path / "bad.jsonl", "not JSON")
        assert f"{bad}, line 1" in laptop.run("import", bad).stderr
        assert "is no earlier export" in laptop.run("export", bad).stderr
        assert "There is no wing 'x'" in laptop.run("export", tmp_path / "x.jsonl", "--wing", "x").stderr
        assert not (tmp_path / "x.jsonl").exists()
        eventually(lambda: not files_under(team.home / "team" / "transfers"))

        assert laptop.json("team", "leave") == {"left": True}
        assert laptop.json("import", "mine.jsonl", cwd=tmp_path)["drawers"] == 1
        assert not any(token.encode() in content for content in files_under(laptop.home).values())


def test_no_secret_and_no_private_text_leaves_the_laptop(tmp_path):
    with set_up(tmp_path / "home") as machine, socket.create_server(("127.0.0.1", 0)) as silent:
        team_link.save(
            PalacePaths(machine.home),
            team_link.TeamLink(f"http://127.0.0.1:{silent.getsockname()[1]}", "t", None, "ana"),
        )
        prompt = "Run `mysql -pZq01vXk9Lm2w` <private>for Acme</private> today."
        Conversation(machine, tmp_path).prompt(prompt, CORTEX_HOOK_SECONDS="3")
        with silent.accept()[0] as connection, connection.makefile("rb") as sent:
            assert b"Run `mysql -p[REDACTED]`  today." in sent.read()


def test_events_wait_on_the_laptop_while_the_team_is_out_of_reach(team, ana):
    machine, paths = ana[0], PalacePaths(ana[0].home)
    link = team_link.read(paths)

    def move_to(url):
        team_link.save(paths, team_link.TeamLink(url, link.token, link.authority, link.user))

    hers = Conversation(*ana)
    move_to(f"https://127.0.0.1:{free_port()}")
    assert hers.prompt("Always use UTC in the scheduler. The password is hunter2hunter2.") == ""
    assert "Cannot reach the team's daemon" in machine.run("search", "UTC").stderr
    with socket.create_server(("127.0.0.1", 0)) as silent:
        move_to(f"https://127.0.0.1:{silent.getsockname()[1]}")
        hers.send(hers.event("Stop", last_assistant_message="Understood."), CORTEX_HOOK_SECONDS="2")
    kept = files_under(machine.home / "team-outbox" / "events")
    assert (len(kept), any(b"hunter2" in content for content in kept.values())) == (2, False)

    move_to(link.url)
    (machine.home / "team-outbox" / "silence").unlink()  # as if its seconds had passed
    Conversation(*ana).start()
    eventually(lambda: "Always use UTC" in machine.client.context(cwd=ana[1])["text"])
    assert not files_under(machine.home / "team-outbox" / "events")
