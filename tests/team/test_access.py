"""Promise: nobody gets in without a token, no token travels in the clear, and one who is alone pays nothing."""

import asyncio
import json
import shutil
import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from cortexd import Client, CortexError
from cortexd.client import team_membership
from cortexd.common import limits, team_link
from cortexd.common.paths import PalacePaths
from cortexd.daemon import config
from cortexd.daemon.team.app import App
from cortexd.daemon.team.roster import User
from support.harness import BIN, Cortex, eventually, files_under, write
from support.teams import Host

PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})


@pytest.fixture(scope="module")
def team(tmp_path_factory, model_folder):
    with Host(tmp_path_factory.mktemp("team"), tls=True).start() as host:
        host.add("ana")
        yield host


def refusal(cortex):
    done = subprocess.run([BIN / "cortexd", "--quiet"], env=cortex.env(), capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr


@pytest.mark.parametrize("route", ["POST /rpc", "GET /export", "POST /import", "GET /"])
def test_no_route_answers_without_a_token(team, route):
    token = team.tokens["ana"]
    for header in ("", "Bearer", f"Bearer {token[:-1]}", f"Basic {token}", "Bearer owner", "Bearer \xff"):
        status, body = team.http(*route.split(), PING, Authorization=header)
        assert (status, json.loads(body)["error"]["data"]["reason"]) == (401, "unauthorized")


def test_a_token_is_stored_hashed_and_is_dead_once_revoked(team):
    bo, root = team.add("bo"), team.add("root", admin=True)
    old = team.tokens["bo"]
    note = bo.client.add(f"Mine is {old}")
    assert bo.client.get(note["id"])["text"] == "Mine is [REDACTED]"
    assert not any(old[5:].encode() in content for content in files_under(team.home).values())
    assert (bo.home / "team-link.json").stat().st_mode & 0o777 == 0o600

    root.json("team", "token", "revoke", "Bo")
    with pytest.raises(CortexError, match="revoked"):
        bo.client.ping()  # on the connection that was open
    assert "token revoked" in root.run("team", "list").stdout
    assert "must be run on the server" in root.run("team", "token", "renew", "bo").stderr
    new = team.json("team", "token", "renew", "bo")["token"]
    join = ("team", "join", team.url, "--ca", team.authority)
    assert "revoked" in bo.run(*join, stdin=old.encode()).stderr
    bo.json(*join, stdin=new.encode("utf-16"))
    assert bo.client.get(note["id"])["id"] == note["id"]


def test_plain_json_rpc_with_batches_and_limits(team):
    def post(body, **headers):
        status, answer = team.http("POST", "/rpc", body, Authorization=f"bearer {team.tokens['ana']}", **headers)
        return status, answer and json.loads(answer)

    assert post(PING)[1]["result"]["team"] == {"user": "ana", "admin": False, "projects": []}
    assert len(post(f"[{PING},\n{PING}]")[1]) == 2
    assert post('{"jsonrpc": "2.0", "method": "ping"}') == (204, b"")
    assert [post(body)[1]["error"]["code"] for body in (b"", b"\xff{", "{}")] == [-32700, -32700, -32600]
    assert post(None, Content_Length=limits.MAX_REQUEST_BYTES + 1)[0] == 413
    assert team.http("GET", "/rpc", Authorization=f"Bearer {team.tokens['ana']}")[0] == 404


def test_a_long_call_reports_its_progress(team, notes):
    for number in range(60):
        write(notes / f"{number}.md", f"Chapter {number} of the long story.")
    admin, seen = team.add("ops", admin=True), []
    with Client(admin.home, on_progress=seen.append) as client:
        assert client.mine(notes)["embedded"] == 60
        assert client.ping()["team"]["admin"]
    assert seen
    assert "part of the palace itself" in admin.run("mine", team.home / "team" / "users").stderr


def test_a_join_that_fails_says_why_and_saves_nothing(team, tmp_path):
    machine, token = Cortex(tmp_path / "machine"), team.tokens["ana"].encode()
    attempts = {
        "is not trusted": ([team.url], token),
        "Cannot reach": ([team.url.replace("https", "http")], token),
        "in the clear": (["http://team.example.invalid:7700"], token),
        "should look like": (["127.0.0.1:7700"], token),
        "holds no PEM certificate": ([team.url, "--ca", write(tmp_path / "ca.pem", "no")], token),
        "There is no file": ([team.url, "--ca", tmp_path / "absent.pem"], token),
        "the name that it was made for": ([f"https://localhost:{team.port}", "--ca", team.authority], token),
        "That is no token": ([team.url], b"a\r\nX-Other: b"),
    }
    for cause, (arguments, typed) in attempts.items():
        assert cause in machine.run("team", "join", *arguments, stdin=typed).stderr
    assert not machine.home.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_certificate_as_windows_saves_it_is_read_and_its_key_is_left_out(team, tmp_path, encoding):
    text = (team.certificate.read_text() + team.authority.read_text()).replace("\n", "\r\n")
    team_membership.join(
        paths := PalacePaths(tmp_path), team.url, team.tokens["ana"], write(tmp_path / "a", text.encode(encoding))
    )
    assert "PRIVATE" not in team_link.read(paths).authority


@pytest.mark.parametrize(("content", "cause"), [("{", "cannot be read"), ('{"format": 2}', "Upgrade cortexd")])
def test_a_link_that_cannot_be_read_never_falls_back_to_a_local_palace(tmp_path, content, cause):
    write(tmp_path / "team-link.json", content)
    assert cause in Cortex(tmp_path).run("add", "Where would this go?").stderr
    assert not (tmp_path / "cortex.db").exists()


def test_a_reload_takes_a_renewed_certificate_and_keeps_the_old_over_a_broken_one(tmp_path, model_folder):
    with Host(tmp_path, tls=True).start() as team:
        team.add("ana")
        team.issue_certificate()
        team.client.reload()
        assert "result" in team.rpc("ana", "ping", {})
        team.certificate.write_text("broken")
        assert "not a PEM certificate" in team.run("daemon", "reload").stderr
        assert "result" in team.rpc("ana", "ping", {})
        team.issue_certificate()
        team.configure("")
        assert "takes `cortex daemon restart`" in team.client.reload()["notices"][0]


@pytest.mark.parametrize("listen", ["0.0.0.0:7700", "[::]:7700", "192.0.2.1:7700", "localhost.example.invalid:7700"])
def test_it_refuses_to_listen_beyond_loopback_without_tls(tmp_path, listen):
    path = str(write(tmp_path / "config.yaml", f'team:\n  listen: "{listen}"\n'))
    with pytest.raises(CortexError, match=r"beyond loopback.*Set team\.certificate"):
        config.load(path)
    write(tmp_path / "config.yaml", f'team:\n  listen: "{listen}"\n  certificate: /etc/team.pem\n')
    assert config.load(path).team.listen == listen


@pytest.mark.parametrize(
    "line",
    ["listen: ':7700'", "listen: localhost", "listen: 'localhost:0'", "listen: 7700", "key: /k", "certificate: c"],
)
def test_a_bad_setting_is_named(tmp_path, line):
    with pytest.raises(CortexError, match=f"team.{line.partition(':')[0]}"):
        config.load(str(write(tmp_path / "config.yaml", f"team:\n  {line}\n")))


def test_a_port_in_use_and_a_missing_certificate_stop_the_start(tmp_path):
    host = Host(tmp_path, tls=True)
    with socket.create_server(("127.0.0.1", host.port)):
        assert f"Cannot listen on 127.0.0.1:{host.port}: Address already in use." in refusal(host)
    shutil.move(host.certificate, tmp_path / "elsewhere")
    assert f"Cannot use {host.certificate}" in refusal(host)


def test_one_who_is_alone_loads_nothing_of_this(unstarted, tmp_path):
    with (tmp_path / "imports").open("w") as imports:
        command = [sys.executable, "-X", "importtime", "-m", "cortexd.daemon", "--quiet"]
        unstarted.process = subprocess.Popen(command, env=unstarted.env(), stderr=imports)
    eventually(unstarted.pid)
    assert "This daemon serves no team" in unstarted.run("team", "list").stderr
    loaded = {line.rpartition("|")[2].strip() for line in (tmp_path / "imports").read_text().splitlines()}
    assert "cortexd.daemon.server" in loaded
    assert not loaded & {"cortexd.daemon.team", "uvicorn", "starlette"}
    assert not {"team", "collections.json"} & {path.name for path in unstarted.home.iterdir()}


@pytest.mark.anyio
@pytest.mark.parametrize("route", ["/rpc", "/import"])
async def test_a_body_that_stalls_is_the_clients_fault_and_leaves_no_file(tmp_path, monkeypatch, route):
    monkeypatch.setattr(limits, "STALLED_CLIENT_SECONDS", 0.01)
    roster, sent = SimpleNamespace(holder_of=lambda token: User("ana", is_admin=False)), asyncio.Queue()
    request = {"type": "http", "method": "POST", "path": route, "headers": [(b"authorization", b"Bearer x")]}
    await App(SimpleNamespace(roster=roster, transfers=tmp_path), None)(request, asyncio.Event().wait, sent.put)
    assert (sent.get_nowait()["status"], list(tmp_path.iterdir())) == (408, [])


@pytest.mark.parametrize(
    ("flag", "is_back"), [("", False), ("include_forgotten=false", False), ("include_forgotten=true", True)]
)
def test_a_flag_of_an_import_is_on_only_if_it_says_so(team, flag, is_back):
    token, client = f"Bearer {team.tokens['ana']}", Client(team.folder / "machine-ana")
    note = client.add(f"A note that is forgotten before the import with {flag}.", wing="flags")["id"]
    export = team.http("GET", "/export?wing=flags", Authorization=token)[1]
    client.forget(note)
    assert team.http("POST", f"/import?{flag}", export, Authorization=token)[0] == 200
    assert (note in [drawer["id"] for drawer in client.list(wing="flags")["results"]]) == is_back
    assert team.http("POST", "/import?merge_wings=maybe", export, Authorization=token)[0] == 400
