"""Promise: every request gets an answer, and no client can harm another."""

import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd import Client, CortexError
from cortexd.common import limits
from cortexd.daemon.methods import METHODS
from cortexd.daemon.rpc import LineSplitter
from support.harness import eventually, paragraphs, write


def request(method, params=None, **fields):
    return json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": params, **fields}).encode() + b"\n"


def replies(cortex, data):
    with cortex.connect() as connection:
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        return [json.loads(line) for line in connection.makefile("rb")]


@given(st.lists(st.binary(min_size=1).filter(lambda line: b"\n" not in line and line.strip())), st.integers(1, 20))
def test_lines_come_out_the_same_however_the_bytes_arrive(lines, step):
    data, splitter = b"".join(line + b"\n" for line in lines) + b"more", LineSplitter()
    assert [line for at in range(0, len(data), step) for line in splitter.feed(data[at : at + step])] == lines
    assert splitter.is_mid_line


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"not json\n", -32700),
        (b"\xff\xfe\x00\n", -32700),
        pytest.param(b"[" * 100_000 + b"\n", -32700, id="deep"),
        (b"42\n", -32600),
        (b"[]\n", -32600),
        (b'{"id": 1, "method": "ping"}\n', -32600),
        (request("ping", id={"a": 1}), -32600),
        (request("ping", id=float("nan")), -32600),
        pytest.param(b"x" * (limits.MAX_REQUEST_BYTES + 100_000) + b"\n", -32600, id="oversized"),
        (request("serch"), -32601),
        (request("search"), -32602),
        (request("search", {"query": 5}), -32602),
        (request("search", {"query": "x", "limt": 5}), -32602),
        (request("search", {"query": "x", "limit": 0}), -32602),
        (request("mine", {"path": "relative"}), -32602),
        pytest.param(request("search", ["x" * (limits.MAX_QUERY_CHARS + 1)]), -32602, id="long query"),
        pytest.param(request("add", ["x" * (limits.MAX_TEXT_CHARS + 1)]), -32602, id="long text"),
        (request("get", {"id": "zz"}), -32000),
    ],
)
def test_a_bad_request_gets_an_error_and_the_connection_goes_on(shared, line, code):
    refusal, answer = replies(shared, line + request("ping"))
    assert refusal["error"]["code"] == code
    assert (answer["id"], answer["result"]["pid"]) == (7, shared.process.pid)


VALUES = [None, True, -1, 3, 10**30, 0.5, "", " ", "x", "\ud800", "\0", "/no/such\udc80", "/no/\ud800", [], ["x"], {}]


@pytest.mark.parametrize("name", sorted(set(METHODS) - {"backup", "health", "pause", "rollback"}))
def test_no_parameters_lead_to_an_internal_error(shared, name):
    names, rng = [*(parameter.name for parameter in METHODS[name].parameters), "\ud800"], random.Random(name)
    needed = {"query": "x"} if name == "search" else {}
    draws = ({rng.choice(names): rng.choice(VALUES) for _ in range(rng.randrange(4))} for _ in range(200))
    for line in dict.fromkeys(request(name, needed | params) for params in draws):
        reply = replies(shared, line)[-1]
        assert "result" in reply or reply["error"]["code"] != -32603, line


def test_batches_notifications_and_a_missing_line_end(shared):
    notification = {"jsonrpc": "2.0", "method": "add", "params": {"text": "unasked", "wing": "quiet"}}
    batch = [notification, {"jsonrpc": "2.0", "id": "a", "method": "list", "params": ["quiet"]}, 1]
    [(listed, refusal)] = replies(shared, json.dumps(batch).encode())
    assert (listed["id"], listed["result"]["total"], refusal["error"]["code"]) == ("a", 1, -32600)


def test_a_long_call_reports_progress(shared, notes):
    *notes_sent, reply = replies(shared, request("mine", {"path": str(write(notes / "a.md", paragraphs(300)))}))
    assert reply["result"]["embedded"] == 300
    assert {(note["method"], note["params"]["request"]) for note in notes_sent} == {("progress", 7)}
    assert any(0 < note["params"]["done"] < note["params"]["total"] for note in notes_sent)


def test_clients_that_stall_or_vanish_harm_nobody(shared, notes):
    write(notes / "a.md", paragraphs(300, "orphan"))
    with shared.connect() as vanishing:
        vanishing.sendall(request("mine", {"path": str(notes)}))
    with ExitStack() as stack:
        path = shared.client.ping()["socket"]
        for _ in range(limits.MAX_CONNECTIONS + 50):
            stalled = stack.enter_context(socket.socket(socket.AF_UNIX))
            stalled.connect(path)
            stalled.sendall(b'{"jsonrpc": "2.0", "me')
        for _ in range(20):
            deaf = stack.enter_context(socket.socket(socket.AF_UNIX))
            deaf.connect(path)
            deaf.sendall(request("list", {"limit": 1000}) * 50)
        assert shared.json("add", "Still here.")["id"] == shared.top("still here")["id"]
    eventually(lambda: len(shared.drawers(source=notes)) == 300)
    assert shared.settle()


def test_many_clients_at_once(shared):
    def converse(number):
        with Client(shared.home, autostart=False) as client:
            added = client.add(f"Parallel note PAR-{number}.", wing="parallel")
            return client.search(f"PAR-{number}")["results"][0]["id"] == added["id"]

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(converse, range(48)))


def test_errors_reach_python_with_their_reason(shared):
    with pytest.raises(CortexError, match="limit") as raised:
        shared.client.add("x" * (limits.MAX_REQUEST_BYTES + 1))
    assert raised.value.reason == "too_large"
