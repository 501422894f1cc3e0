"""Promise: only whoever has the printed link gets at the palace, and no web page can borrow it."""

import re
import signal
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from playwright.sync_api import expect

from cortexd.common import limits
from cortexd.daemon.methods import METHODS
from cortexd.web import pages, portal_calls, rest
from support.harness import BIN, files_under
from support.portal import Portal, settled

ROUTES = [re.sub(r"\{\w+\}", "ping", route.path) for route in (*rest.ROUTES, *portal_calls.ROUTES)]
NODE = {"kind": "memory", "title": "Planted"}


@pytest.mark.parametrize("path", [*ROUTES, "/", "/nothing", "/portal/../api/nodes", "/portal/%2e%2e/guard.py"])
def test_nothing_answers_without_the_token(portal, path):
    wrong = [None, "", "Bearer", "Bearer é", portal.token, f"Basic {portal.token}", f"Bearer {portal.token[:-1]}"]
    for method in ("GET", "POST", "PATCH", "DELETE", "OPTIONS"):
        for header in wrong:
            assert portal.request(method, path, Authorization=header).status == 401


def test_the_token_in_an_address_opens_the_page_alone(portal):
    def status(path):
        return portal.request("GET", path, Authorization=None).status

    assert [status(f"{path}?token={portal.token}") for path in ("/", "/api/nodes")] == [200, 401]
    assert status("/?token=%ff") == 401
    assert portal.request("GET", "/api/nodes", Authorization=f"bearer  {portal.token}").status == 200


@pytest.mark.parametrize("path", ["/api/nodes", "/", "/portal/main.js"])
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(portal, path):
    port = portal.port
    hosts = ["", "rebound.test", f"rebound.test:{port}", f"127.0.0.1.rebound.test:{port}", f"localhost:{port}@x.test"]
    origins = [
        "",
        "null",
        "http://page.test",
        f"http://127.0.0.1:{port + 1}",
        f"{portal.origin}.test",
        "http://127.0.0.1",
    ]
    for headers in [{"Host": host} for host in hosts] + [{"Origin": origin} for origin in origins]:
        for method in ("GET", "POST", "OPTIONS"):
            reply = portal.request(method, path, **headers)
            assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (403, None), headers
    for host in (f"127.0.0.1:{port}", f"LocalHost:{port}", "localhost:8080"):  # the last is a tunnel's
        assert portal.request("GET", path, Host=host, Origin=f"http://{host}").status == 200


def test_it_listens_on_loopback_alone_and_the_daemon_on_no_port(portal, shared):
    def listening(pid):
        return [tuple(one.laddr) for one in psutil.Process(pid).net_connections() if one.status == "LISTEN"]

    assert (listening(portal.process.pid), listening(shared.pid())) == ([("127.0.0.1", portal.port)], [])
    assert not any(portal.token.encode() in content for content in files_under(shared.home).values())


def test_the_portal_can_name_no_file(portal, tmp_path):
    portal.cortex.client.guard_add("ls", "It makes the folder a project.", cwd=tmp_path)
    for outside in ("../other", "/etc/passwd", 5):
        refused = portal.ok("POST", "/portal/call/about", {"wing": tmp_path.name, "file": outside})
        assert "inside" in refused["error"]["message"]
    for method, names in (portal_calls.OFFERED | {"about": ""}).items():
        assert set(names.split()) <= {parameter.name for parameter in METHODS[method].parameters} | {"wing"}
        assert not {"path", "paths", "source", "file", "files", "cwd", "purge"} & set(names.split())
    assert portal.request("POST", "/portal/call/export", {"path": str(tmp_path / "out")}).status == 404
    assert portal.request("POST", "/portal/call/forget", {"id": "a", "purge": True}).status == 400
    pattern = portal.cortex.client.evolve("KeyError: 'x'", fix="Set x.", cwd=tmp_path)["pattern"]
    refused = portal.ok(
        "POST", "/portal/call/promote", {"pattern": pattern, "force": True, "to": f"{tmp_path}/.profile"}
    )
    assert ("only to files that agents load" in refused["error"]["message"], files_under(tmp_path)) == (True, {})


def head_of(portal):
    return f"POST /api/nodes HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {portal.token}\r\n"


def test_a_body_past_the_limit_is_refused_before_it_is_read(portal):
    head = head_of(portal)
    too_much = limits.MAX_REQUEST_BYTES + 1
    announced = f"{head}Content-Length: {too_much}\r\n\r\n"
    endless = f"{head}Transfer-Encoding: chunked\r\n\r\n{too_much * 9:x}\r\n{' ' * too_much}"
    for request in (announced, endless):
        with socket.create_connection(("127.0.0.1", portal.port), 60) as connection:
            connection.sendall(request.encode())
            assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_client_that_stalls_or_leaves_holds_up_nobody(portal):
    half = head_of(portal) + "Content-Length: 9\r\n\r\n{"
    for request in (half, half[:30], "\x16\x03 no HTTP\r\n\r\n"):
        with socket.create_connection(("127.0.0.1", portal.port)) as connection:
            connection.sendall(request.encode())
            assert portal.request("GET", "/api/nodes").status == 200


def test_the_files_name_no_other_server():
    for path, (content, _) in pages._files().items():
        assert re.findall(rb"https?://(?!www\.w3\.org/2000/svg)", content) == [], path


@pytest.fixture
def other_site():
    """A web page on another port of this machine. It notes the headers that it is sent."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(str(self.headers))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Connection", "close")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", seen
        server.shutdown()


def test_another_page_in_the_same_browser_gets_nothing(portal, browser, other_site):
    address, seen = other_site
    with browser.new_context() as context:
        context.new_page().goto(portal.url)
        settled(context.pages[0])
        page = context.new_page()
        page.goto(address)
        attempts = """async ([origin, token, node]) => {
            const body = JSON.stringify(node);
            const post = (more) => fetch(`${origin}/api/nodes`, { method: "POST", body, ...more });
            const frame = Object.assign(document.createElement("iframe"), { src: `${origin}/portal/` });
            await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
            const tries = [post({ mode: "no-cors" }), post({ headers: { Authorization: `Bearer ${token}` } })];
            return [localStorage.length, ...(await Promise.allSettled(tries)).map((one) => one.status)];
        }"""
        assert page.evaluate(attempts, [portal.origin, portal.token, NODE]) == [0, "rejected", "rejected"]
        assert page.frames[1].locator("#page").count() == 0
        assert (context.cookies(), portal.token in "".join(seen)) == ([], False)
    assert portal.ok("GET", "/api/nodes")["nodes"] == []


def test_the_link_signs_a_browser_in_and_leaves_its_address(portal, browser):
    with browser.new_context() as context:
        page = context.new_page()
        for path in ("/", "/portal/", "/?token=wrong"):
            page.goto(portal.origin + path)
            expect(page.get_by_role("heading")).to_have_text("Open the printed link")
        page.goto(f"{portal.url}#/backups")
        assert settled(page).url == f"{portal.origin}/portal/#/backups"
        for path in ("/portal/#/history", "/?token=wrong#/history"):  # a wrong link signs nobody out
            other = context.new_page()
            other.goto(portal.origin + path)
            expect(other.get_by_role("heading")).to_have_text("History")


def test_a_port_in_use_is_named(portal, shared):
    done = shared.run("serve", "-p", str(portal.port))
    assert (done.returncode, done.stdout) == (1, "")
    assert f"port {portal.port}: it is in use" in done.stderr
    assert shared.run("serve", "-p", "70000").returncode == 2


def test_it_prints_its_link_and_ctrl_c_ends_it_quietly(shared):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([BIN / "cortex", "serve", "-p", "0"], env=shared.env(), text=True, **pipes) as process:
        first_line = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, "")
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=\w{32,}\n", first_line)


def test_it_follows_a_daemon_that_stops_and_each_start_has_a_new_token(unstarted):
    assert "cortex daemon start" in unstarted.run("serve", "-p", "0", CORTEX_AUTOSTART="0").stderr
    with Portal(unstarted, "memory", "serve", "-p", "0") as first:
        first.ok("POST", "/api/nodes", NODE)
        unstarted.stop()
        assert first.ok("GET", "/api/nodes")["total"] == 1
    unstarted.environment["CORTEX_AUTOSTART"] = "0"
    with Portal(unstarted, "serve", "-p", str(first.port)) as second:
        assert first.request("GET", "/api/nodes").status == 401
        unstarted.stop()
        assert second.request("GET", "/api/nodes").status == 503
