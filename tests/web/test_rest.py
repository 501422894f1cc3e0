"""Promise: the REST routes do what docs/portal.md says, and bad input gets a clear error."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd.common import limits
from cortexd.web import rest
from support.harness import ROOT, paragraphs, write


@pytest.fixture
def add(portal):
    return lambda title, kind="memory", **fields: portal.ok(
        "POST", "/api/nodes", {"kind": kind, "title": title, **fields}
    )


def titles(nodes):
    return [node["title"] for node in nodes]


def test_a_node_is_made_read_changed_and_removed(portal, shared):
    given = {"kind": "task", "title": "Ship 鍵", "content": "By Friday.", "status": "doing", "tags": ["a", "b"]}
    given["metadata"] = {"ticket_id": 2**70, "done": False, "more": [None, {"from_id": 1.5}]}
    made = portal.request("POST", "/api/nodes", given)
    path = f"/api/nodes/{made.body['id']}"
    assert made.status == 201
    assert made.body.items() >= {**given, "isStale": False, "wing": "api", "accesses": 0}.items()
    assert portal.ok("GET", path).items() >= {**given, "links": [], "accesses": 1}.items()
    assert shared.json("memory", "show", made.body["id"])["metadata"] == given["metadata"]

    changed = portal.ok("PATCH", path, {"kind": "finding", "title": "Shipped", "isStale": True})
    assert changed.items() >= {**given, "kind": "finding", "title": "Shipped", "isStale": True}.items()
    cleared = portal.ok("PATCH", path, dict.fromkeys(["content", "status", "tags", "metadata"]) | {"isStale": False})
    assert [cleared[name] for name in ("content", "status", "tags", "metadata", "isStale")] == ["", None, [], {}, False]

    portal.ok("DELETE", path)
    assert portal.ok("GET", path)["isStale"]
    deleted = portal.ok("DELETE", f"{path}?hard=true")
    assert portal.request("GET", path).status == 404
    shared.client.undo(deleted["operation"])
    assert portal.ok("GET", path)["title"] == "Shipped"


def test_the_list_is_filtered_and_paged(portal, add):
    add("one", "task", tags=["list", "x"], status="done")
    add("two", "task", tags=["list"])
    add("three", "decision", tags=["list", "x"], wing="elsewhere")
    portal.ok("DELETE", f"/api/nodes/{add('four', tags=['list'])['id']}?hard=false")
    expected = {
        "": ["three", "two", "one"],
        "kind=task": ["two", "one"],
        "kind=&status=done": ["one"],
        "tags=x": ["three", "one"],
        "tags=x,LIST&wing=api": ["one"],
        "includeStale=true": ["four", "three", "two", "one"],
        "includeStale=False": ["three", "two", "one"],
        "limit=1&offset=1": ["two"],
    }
    assert {query: titles(portal.ok("GET", f"/api/nodes?tags=list&{query}")["nodes"]) for query in expected} == expected
    assert portal.ok("GET", "/api/nodes?tags=list&limit=1")["total"] == 3


def test_an_edge_has_an_id_that_outlives_an_undo(portal, shared, add):
    first, second, third = (add(title, "component", wing="edges")["id"] for title in "abc")
    given = {"fromId": first, "toId": second, "type": "depends_on", "metadata": {"since_version": 2}}
    made = portal.request("POST", "/api/edges", given | {"fromId": first[:9]})
    assert (made.status, made.body.items() >= given.items()) == (201, True)
    again = portal.request("POST", "/api/edges", given | {"metadata": None})
    assert (again.status, again.body) == (200, made.body | {"operation": None})
    portal.ok("POST", "/api/edges", {"fromId": second, "toId": third, "type": "contains"})

    [link] = portal.ok("GET", f"/api/nodes/{first}")["links"]
    assert (link["id"], link["other"]["title"], link["metadata"]) == (made.body["id"], "b", given["metadata"])
    whole = portal.ok("GET", "/api/graph")
    assert ({"a", "b", "c"} <= set(titles(whole["nodes"])), link["id"] in [e["id"] for e in whole["edges"]]) == (
        True,
        True,
    )
    near = portal.ok("GET", f"/api/graph?id={first}&depth=1")
    assert (titles(near["nodes"]), len(near["edges"]), near["truncated"]) == (["a", "b"], 1, False)
    assert portal.ok("GET", "/api/graph?wing=edges&limit=2")["truncated"]

    removed = portal.ok("DELETE", f"/api/edges/{link['id']}")
    assert portal.request("DELETE", f"/api/edges/{link['id']}").status == 404
    shared.client.undo(removed["operation"])
    assert portal.ok("GET", f"/api/nodes/{first}")["links"] == [link]


def test_search_gives_each_memory_once_and_passages_too(portal, shared, add, notes):
    long = add("The narwhal handbook", content=paragraphs(400, "narwhal"), tags=["sea"])
    stale = add("A narwhal that left", "finding", tags=["sea"])
    portal.ok("DELETE", f"/api/nodes/{stale['id']}")
    shared.client.mine(write(notes / "zoo.md", "# Zoo\n\nWe fed the narwhals.").parent)

    def found(**options):
        return portal.ok("POST", "/api/search", {"text": "narwhal", "options": options})["results"]

    assert sorted(titles(found(limit=2))) == ["The narwhal handbook", "Zoo"]
    [memory] = found(tags=["sea"])
    assert (memory["id"], memory["content"]) == (long["id"], long["content"])
    assert sum(memory["explain"].values()) == pytest.approx(memory["score"], abs=0.001)
    assert titles(found(kind="finding", tags=["sea"], includeStale=True)) == [stale["title"]]
    [passage] = found(kind="document")
    assert [passage["text"][start:end] for start, end in passage["marks"]] == ["narwhals"]
    assert portal.ok("GET", f"/api/nodes/{passage['id']}")["content"] == passage["text"]
    assert (
        "edit the file"
        in portal.request("PATCH", f"/api/nodes/{passage['id']}", {"title": "x"}).body["error"]["message"]
    )
    assert portal.ok("POST", "/api/search", {"text": "narwhal"})["results"]


NODE = {"kind": "task", "title": "t"}


@pytest.mark.parametrize(
    ("route", "body", "status", "hint"),
    [
        ("POST /api/nodes", b"", 400, "not JSON"),
        ("POST /api/nodes", b'{"kind": "task",\n}', 400, "line 2"),
        ("POST /api/nodes", b'{"title": "caf\xe9"}', 400, "not UTF-8"),
        ("POST /api/nodes", b"[" * 100_000, 400, "nested"),
        ("POST /api/nodes", [NODE], 400, "JSON object"),
        ("POST /api/nodes", {"kind": "task"}, 400, "title is required"),
        ("POST /api/nodes", NODE | {"kind": "tsak"}, 400, "'task'"),
        ("POST /api/nodes", NODE | {"title": " "}, 400, "empty"),
        ("POST /api/nodes", NODE | {"title": "x" * 501}, 413, "500"),
        ("POST /api/nodes", NODE | {"contnet": "x"}, 400, "Did you mean content?"),
        ("POST /api/nodes", NODE | {"files": ["/etc/passwd"]}, 400, "Unknown field"),
        ("POST /api/nodes", NODE | {"tags": "a,b"}, 400, "Bad tags"),
        ("POST /api/nodes", NODE | {"metadata": [1]}, 400, "object"),
        ("POST /api/nodes", NODE | {"metadata": {"a": float("nan")}}, 400, "NaN"),
        ("POST /api/nodes", NODE | {"metadata": {"a": "x" * limits.MAX_METADATA_CHARS}}, 413, "64,000"),
        ("POST /api/nodes?kind=task", NODE, 400, "It takes none"),
        ("GET /api/nodes?limit=ten", None, 400, "whole number"),
        ("GET /api/nodes?limit=-1", None, 400, "whole number"),
        ("GET /api/nodes?includestale=true", None, 400, "Did you mean includeStale?"),
        ("GET /api/nodes/'%20OR%201=1--", None, 404, "cortex"),
        ("PATCH /api/nodes/abc", {}, 400, "what to change"),
        ("PATCH /api/nodes/abc", {"isStale": "yes"}, 400, "Bad isStale"),
        ("DELETE /api/nodes/abc?hard=maybe", None, 400, "true or false"),
        ("POST /api/edges", {"toId": "a", "type": "about"}, 400, "fromId is required"),
        ("POST /api/edges", {"fromId": "a", "toId": "b", "type": "likes"}, 400, "'depends_on'"),
        ("POST /api/edges", {"fromId": "0" * 12, "toId": "b", "type": "about"}, 404, "0" * 12),
        ("DELETE /api/edges/17", None, 404, "no edge"),
        ("POST /api/search", {}, 400, "text is required"),
        ("POST /api/search", {"text": "a", "options": []}, 400, "options must be"),
        ("POST /api/search", {"text": "a", "options": {"limit": 0}}, 400, "Bad limit"),
        ("POST /api/search", {"text": "a", "options": {"source": "/"}}, 400, "Unknown option"),
        ("GET /api/search", None, 405, "POST"),
        ("PUT /api/nodes/abc", {}, 405, "PATCH"),
        ("GET /api/node", None, 404, "/api/nodes"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_is_explained_and_changes_nothing(portal, shared, route, body, status, hint):
    before = shared.client.history()
    reply = portal.request(*route.split(), body)
    assert (reply.status, hint in reply.body["error"]["message"]) == (status, True), reply.body
    assert shared.client.history() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_a_body_reads_the_same_however_it_was_saved(portal, encoding):
    body = '{\r\n"kind": "memory", "title": "Café 鍵", "content": "a\\r\\nb\\u0000\\ud800"}\r\n'.encode(encoding)
    node = portal.request("POST", "/api/nodes", body, Content_Type="application/x-www-form-urlencoded").body
    assert (node["title"], node["content"]) == ("Café 鍵", "a\nb\ufffd")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=120)
@given(st.data())
def test_any_value_in_any_field_is_taken_or_refused(portal, data):
    route, base, fields = data.draw(
        st.sampled_from(
            [
                ("/api/nodes", NODE | {"wing": "fuzz"}, rest._NODE_FIELDS),
                ("/api/edges", {"fromId": "a", "toId": "b", "type": "about"}, ("fromId", "type", "metadata")),
                ("/api/search", {}, rest._SEARCH_OPTIONS),
            ]
        )
    )
    body = base | {data.draw(st.sampled_from(fields)): data.draw(JSON)}
    reply = portal.request("POST", route, {"text": "a", "options": body} if "search" in route else body)
    assert reply.status < 500, reply.body


def test_no_depth_of_nesting_is_a_bug(portal):
    for depth in (limits.MAX_METADATA_DEPTH, *range(900, 1000, 3)):
        body = json.dumps(NODE | {"metadata": {"a": "X"}}).replace('"X"', "[" * depth + "]" * depth)
        assert portal.request("POST", "/api/nodes", body.encode()).status in (400, 413)


def test_many_scripts_write_at_once(portal, add):
    with ThreadPoolExecutor(12) as pool:
        ids = set(pool.map(lambda number: add(f"crowd {number}", wing="crowd")["id"], range(36)))
    assert {node["id"] for node in portal.ok("GET", "/api/nodes?wing=crowd")["nodes"]} == ids
    assert len(ids) == 36


def test_each_route_is_documented_and_the_example_runs(portal):
    page = (ROOT / "docs" / "portal.md").read_text()
    assert [route.path for route in rest.ROUTES if f"{route.path.replace('{id}', ':id')}`" not in page] == []
    [example] = re.findall(r"```sh\n(curl .*?)```", page, re.DOTALL)
    environment = portal.cortex.env(TOKEN=portal.token, no_proxy="*")
    printed = subprocess.check_output(example.replace("3100", str(portal.port)), shell=True, env=environment)
    assert json.loads(printed)["title"] == "Move billing to v2"


def test_sections_that_differ_only_in_case_are_refused_and_none_is_lost(portal):
    sections = [{"label": "A", "body": "one"}, {"label": "a", "body": "two"}]
    node = portal.ok("POST", "/api/nodes", {"kind": "decision", "title": "Cases", "rationale": "Why not."})
    for method, path in (("POST", "/api/nodes"), ("PATCH", f"/api/nodes/{node['id']}")):
        reply = portal.request(method, path, {"kind": "decision", "title": "Cases", "sections": sections})
        assert (reply.status, "'A' and 'a'" in reply.body["error"]["message"]) == (400, True)
    assert portal.ok("GET", f"/api/nodes/{node['id']}")["sections"] == [{"label": "Rationale", "body": "Why not."}]
