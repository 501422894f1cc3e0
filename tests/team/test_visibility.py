"""Promise: no method tells one user anything of another's private palace, a closed project or the server's files.

Each method of the table is called with each thing that is hidden, in each parameter that could name it. A new method
is tried by itself, and a new parameter fails here until it is given values.
"""

import json
import re
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from cortexd import CortexError
from cortexd.daemon.method_table import Method
from cortexd.daemon.methods import METHODS
from cortexd.daemon.parameters import Path
from cortexd.daemon.team import gateway
from cortexd.daemon.team.permissions import PERMISSIONS, Permission
from cortexd.daemon.team.roster import User
from support.harness import files_under, git, write
from support.in_process import DECIDED
from support.teams import Host

PRIVATE, CLOSED, ON_DISK = "zanzibar", "quokka", "xylophone"
"""These words stand only in what is hidden, and no request holds them."""
ERROR = "ModuleNotFoundError: No module named 'yaml'"
PRIVATE_ERROR = "ImportError: cannot import name 'salaries' from 'ledger'"
ABSENT = "0123456789ab"

FOR_ADMINISTRATORS = """backup backup_before_setup backup_list backup_prune backup_verify rollback dmn_run reload
    watch mine remine unwatch export import identity identity_slim promote demote team_list team_user_add
    team_user_remove team_token_renew team_token_revoke team_project_add team_project_remove
    sync sync_init sync_join sync_status sync_exclude sync_include sync_leave""".split()
IDS = ("id", "from_id", "to_id", "operation", "pattern", "rule", "ids", "replaces", "turn", "texts")
PATHS = ("path", "paths", "source", "cwd", "file", "files", "to")
LISTS = ("ids", "texts", "paths", "files", "members", "tags")
VALUES = {
    **dict.fromkeys(["query", "prompt", "text", "content", "title", "reason"], ("the salary review with the manager",)),
    **dict.fromkeys(["entity", "subject"], ("ana",)),
    **dict.fromkeys(["error", "output"], (ERROR, PRIVATE_ERROR)),
    **dict.fromkeys(["since", "as_of", "during"], ("2020",)),
    **dict.fromkeys(["wing", "old", "new", "into"], ("api", "hr", "vault", "hx")),
    "room": ["general"],
    "conversation": ["hers"],
    "command": ["python payroll.py"],
    "outcome": ["failed"],
    "predicate": ["earns"],
    "object": ["little"],
    "kind": ["decision"],
    "layer": ["recall", "knowledge", "evolution"],
    "type": ["relates_to"],
    "tags": ["pay"],
    "members": ["nobody"],
    "name": ["report", "nightly"],
    "week": ["2020-W01"],
    "turns": [[{"speaker": "user", "text": "We decided to review salaries."}]],
    "budget": [1, 2000],
    "days": [1],
    "key": ["ctxsync_" + "ab" * 32],
    **dict.fromkeys(
        "all_wings apply did_not_help dry_run due explain force full hard include_forgotten markdown marks memories "
        "peek purge refresh_files repair stale forget by_agent merge_wings take_over guard all everywhere "
        "from_agent linked".split(),
        (True,),
    ),
}
NAMES_NOTHING = set(
    """accepted admin after agent around at auto before category cause depth fix fold happened_at importance limit
    made_by metadata min_score newest_first note offset plan rationale replace replace_sections seconds sections speaker
    state status until exclude machine resend valid_from valid_to vectors wait""".split()
)
VOLATILE = re.compile(r'"(?:pid|worker_pid|storage_bytes|accesses|accessed_at|freshness|timestamp)": [^,}]+')


def fill(client, project, word):
    """A little of everything that a private palace can hold. Gives its ids."""
    note = client.add(f"The salary review with the manager is {word}.", tags=["pay"], cwd=project)
    other = client.memory_add("decision", f"Ask the manager for {word}", content="At the salary review.", wing="hr")
    client.memory_add("convention", f"Always say {word} at a salary review", cwd=project)
    client.add(f"The salary review with the manager is {word}.", wing=f"hr-{word}", room=word)
    link = client.memory_link(other["id"], note["id"], "contains", metadata={"why": word})
    fact = client.kg_add("ana", "earns", word, valid_from="2019", cwd=project)
    client.diary_add(f"The manager said {word}.", cwd=project)
    client.forget(client.add(f"A forgotten salary of {word}.", cwd=project)["id"])
    client.observe("hers", command="python payroll.py", outcome="failed", output=f"KeyError: '{word}'", cwd=project)
    client.observe("hers", file=project / "payroll.py", before="pay", after=word, cwd=project)
    pattern = {"type": "pattern", "id": word.encode().hex()[:12], "error": PRIVATE_ERROR, "fixes": [{"text": word}]}
    client.import_(write(project / "old.jsonl", json.dumps(pattern)))
    return [note["id"], other["id"], fact["id"], pattern["id"], note["operation"], link["operation"]]


@pytest.fixture(scope="module")
def world(tmp_path_factory, model_folder):
    folder = tmp_path_factory.mktemp("team")
    git(project := folder / "laptop" / "api", "init")
    # What a daemon would find, if it looked at the paths that it is given.
    git(disk := folder / "disk" / ON_DISK, "init")
    write(disk / "CLAUDE.md", f"Always play the {ON_DISK}.\n")
    write(folder / "home" / ".claude" / f"rules/{ON_DISK}.md", "Always rehearse.\n")
    turn = {"type": "user", "uuid": "u", "message": {"role": "user", "content": f"Always use the {ON_DISK}."}}
    write(
        disk / "src" / "talk.jsonl", json.dumps(turn | {"sessionId": "s", "timestamp": "2026-01-01T00:00:00Z"}) + "\n"
    )
    (folder / "door").symlink_to(disk / "src")
    write(folder / "open" / "guide.md", "A salary review is held each spring.")
    write(folder / CLOSED / "guide.md", f"A salary review is held by the {CLOSED} manager.")
    with Host(folder, HOME=str(folder / "home")).start() as host:
        ana, bo, root = host.add("ana", "api", "vault"), host.add("bo", "api"), host.add("root", admin=True)
        host.client.watch(folder / "open", wing="api", layer="knowledge")
        host.client.watch(folder / CLOSED, wing="vault", layer="knowledge")
        taught = ana.client.evolve(ERROR, fix="pip install pyyaml", conversation="hers", cwd=project)
        host.client.backup()
        private = fill(ana.client, project, PRIVATE)
        private.append(host.client.add(f"The owner's salary review is {PRIVATE}.", wing="api")["id"])
        host.client.dmn_run("nightly"), host.client.dmn_run("weekly")
        [watching] = (one["id"] for one in host.client.history()["operations"] if CLOSED in one["summary"])
        closed = [ana.client.list(wing="vault")["results"][0]["id"], watching, taught["operation"]]
        yield SimpleNamespace(host=host, folder=folder, ana=ana, bo=bo, root=root, private=private, closed=closed)


def values(world, name):
    if name in IDS:
        return [*world.private, *world.closed]
    if name in PATHS:
        palace = world.host.home / "team" / "users" / "ana"
        return [*map(str, [world.folder / "door", world.folder / "door/talk.jsonl", palace, palace / "cortex.db"])]
    if name == "event":
        common = {"session_id": "hers", "cwd": f"{world.folder}/door", "prompt": VALUES["prompt"][0]}
        common |= {"transcript_path": f"{world.folder}/door/talk.jsonl"}
        passed = {"tool_name": "Bash", "tool_input": {"command": "python payroll.py"}, "tool_response": {}}
        moments = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd")
        folders = ({}, {"cwd": f"{world.folder}/laptop/api"})
        return [common | passed | folder | {"hook_event_name": one} for folder in folders for one in moments]
    assert name in VALUES or name in NAMES_NOTHING, f"say here what the parameter {name} could name"
    return VALUES.get(name, [])


def calls(world, method):
    """The required parameters alone, and then with each value of each one."""

    def shaped(name):
        return [[value] if name in LISTS else value for value in values(world, name)]

    required = {one.name: shaped(one.name)[0] for one in method.parameters if one.default is one.empty}
    helpers = {"observe": {"command": "python payroll.py", "cwd": f"{world.folder}/laptop/api"}}
    base = required | helpers.get(method.name, {})
    yield base
    for parameter in method.parameters:
        yield from (
            base | {parameter.name: value} for value in shaped(parameter.name) if base.get(parameter.name) != value
        )
    if {"id", "purge"} <= {parameter.name for parameter in method.parameters}:
        yield from ({"id": its_id, "purge": True} for its_id in values(world, "id"))


def reads(world, user):
    """Every answer that changes nothing, without what moves by itself."""
    answers = {}
    for method in METHODS.values():
        for params in calls(world, method) if method.pace == "read" else ():
            reply = json.dumps(world.host.rpc(user, method.name, params), indent=0)
            answers[method.name, json.dumps(params)] = VOLATILE.sub("", reply)
    return answers


def rows_of(world, *keys):
    found = []
    for key in keys:
        with closing(sqlite3.connect(world.host.home / key / "cortex.db")) as db:
            for table in (*DECIDED, "operations"):
                listed = db.execute("SELECT name FROM pragma_table_info(?) WHERE name NOT LIKE 'access%'", [table])
                found += db.execute(f"SELECT {', '.join(name for (name,) in listed)} FROM {table}")
    return found


def leaks(reply, params, hidden):
    return [secret for secret in hidden if secret in json.dumps(reply).lower() and secret not in json.dumps(params)]


def test_every_method_has_a_rule_and_one_without_is_refused():
    assert PERMISSIONS.keys() == METHODS.keys()
    with pytest.raises(CortexError, match="does not offer novel"):
        gateway.invoke(None, User("root", is_admin=True), Method("novel", lambda call: {}, "read", 0), None, {})


def test_a_new_path_is_for_administrators_even_if_its_rule_forgets(monkeypatch):
    def novel(call, target: list[Path] | None = None):
        raise AssertionError

    monkeypatch.setitem(PERMISSIONS, "novel", Permission())
    team = SimpleNamespace(view_of=lambda user: None, roster=None)
    with pytest.raises(CortexError, match="name the server's paths"):
        gateway.invoke(team, User("bo", is_admin=False), Method("novel", novel, "read", 0), None, {"target": ["/x"]})


def test_the_same_calls_do_show_these_things_to_who_may_see_them(world):
    """Or the tests below could not fail."""
    answers = reads(world, "ana").items()
    showing = {name for (name, _), answer in answers if PRIVATE in answer}
    assert showing >= set("search list get status history in_words memory_graph kg_query fix context project".split())
    assert {name for (name, _), answer in answers if CLOSED in answer} >= {"search", "list", "get", "sources"}
    assert ON_DISK in json.dumps(world.host.client.context(cwd=world.folder / "door"))
    assert ON_DISK in json.dumps(world.host.client.status()["identity"])


def test_no_count_and_no_score_moves_when_another_user_writes(world):
    world.bo.client.add("My own salary review is in May.", wing="api")
    world.bo.settle()
    before = reads(world, "bo")
    fill(world.ana.client, world.folder / "laptop" / "api", f"{PRIVATE[::-1]}-{PRIVATE}")
    write(world.folder / CLOSED / "more.md", f"The salary of the {CLOSED} manager.")
    world.host.client.remine(wing="vault")
    assert reads(world, "bo") == before


@pytest.mark.parametrize("name", METHODS)
def test_a_member_learns_and_changes_nothing_that_is_not_theirs(world, name):
    others = ("team/users/ana", "team/projects/api", "team/projects/vault", ".")
    before, disk = rows_of(world, *others), files_under(world.folder / "disk")
    hidden = [PRIVATE, CLOSED, ON_DISK, *world.private, *world.closed]
    for params in calls(world, METHODS[name]):
        reply = world.host.rpc("bo", name, params)
        reason = reply.get("error", {}).get("data", {}).get("reason")
        assert leaks(reply, params, hidden) == [], params
        assert reason != "internal", params
        if name in FOR_ADMINISTRATORS and not params.get("due"):
            assert reason == "forbidden" or (name, reason) == ("promote", "not_found"), params
        # An id that is hidden, or the start of one, fails just as one that never was.
        for its_id in (one for one in values(world, "id") if one in json.dumps(params) and reason):
            for length in (12, 7):
                asked, absent = (json.dumps(params).replace(its_id, one[:length]) for one in (its_id, ABSENT))
                said, usual = (json.dumps(world.host.rpc("bo", name, json.loads(one))) for one in (asked, absent))
                assert said.replace(its_id[:length], ABSENT[:length]) == usual.replace(its_id[:length], ABSENT[:length])
        if world.private[0] in json.dumps(params):  # nor may he change a manual that he can read
            manual = world.bo.client.list(layer="knowledge")["results"][0]["id"]
            world.host.rpc("bo", name, json.loads(json.dumps(params).replace(world.private[0], manual)))
    assert rows_of(world, *others) == before
    assert files_under(world.folder / "disk") == disk


def test_nothing_hidden_has_got_into_the_members_palace_or_export(world, tmp_path):
    world.bo.client.resume()
    door = f"{world.folder}/door/talk.jsonl"
    named = [
        {"type": "memory", "id": ABSENT, "kind": "task", "title": f"Look at {door}"},
        {"type": "file", "drawer": ABSENT, "name": "talk.jsonl", "path": door, "size": 1},
    ]
    world.bo.client.import_(write(tmp_path / "named.jsonl", "\n".join(map(json.dumps, named))))
    added = world.bo.client.memory_add("task", f"Read {door}", files=[door])
    assert "cannot see your files" in added["notices"][0]
    assert [world.bo.client.get(its_id)["files"] for its_id in (ABSENT, added["id"])] == [[], []]
    for event in values(world, "event"):
        world.bo.client.hook(event | {"session_id": "anew"})
    world.bo.settle()
    world.host.client.dmn_run("weekly")
    exported = world.bo.client.export(tmp_path / "bo.jsonl")
    seen = [(tmp_path / "bo.jsonl").read_text(), reads(world, "bo").values(), world.bo.client.report()]
    assert exported["drawers"] > 1
    assert leaks(str(seen), {}, [PRIVATE, CLOSED, ON_DISK]) == []


@pytest.mark.parametrize("name", METHODS)
def test_an_administrator_reads_no_private_palace_either(world, name):
    """Last, since a rollback is among these."""
    if name == "rollback":
        fill(world.ana.client, world.folder / "laptop" / "api", f"{PRIVATE}-unsaved")
        ids = [backup["id"] for backup in world.root.client.backup_list()["backups"]]
        tries = [{"id": one, "dry_run": True} for one in (*ids, "users/ana/", *world.private)] + [{"id": ids[-1]}]
    else:
        tries = [params for params in calls(world, METHODS[name]) if "/door" not in json.dumps(params)]
    for params in tries:
        reply = world.host.rpc("root", name, params)
        assert leaks(reply, params, [PRIVATE, *world.private]) == [], params
        assert reply.get("error", {}).get("data", {}).get("reason") != "internal", params
