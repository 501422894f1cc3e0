"""Promise: any MCP client can use the palace, at little cost in tokens."""

import asyncio
import json
import subprocess

import mcp
import pytest
from jsonschema import Draft202012Validator
from mcp.shared.exceptions import MCPError

from cortexd.common.limits import MAX_TOOL_RESULT_CHARS
from cortexd.mcp import results
from support.agent import set_up
from support.harness import BIN, ROOT, git, imported_by, write
from support.repositories import commit, repository

DEFAULT = """search get add forget kg_query kg_add fix evolve
    project_memory_store project_memory_update project_memory_query""".split()
FOR_TYPED_MEMORIES = "query show list children add link".split()


def connect(cortex, *options, folder=None, mode="auto", **environment):
    command = {"command": str(BIN / "cortex"), "args": ["mcp", *options], "env": cortex.env(**environment)}
    return mcp.Client(mcp.StdioServerParameters(**command, cwd=folder), mode=mode)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    [content] = result.content
    assert not result.is_error, content.text
    return {**json.loads(content.text)}


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.anyio
@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"])
async def test_every_protocol_version_is_served(shared, monkeypatch, version):
    has_a_handshake = version < "2026"
    monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", min(version, "2025-11-25"))
    async with connect(shared, mode="legacy" if has_a_handshake else "auto") as client:
        assert client.protocol_version == version
        listed = (await client.list_tools()).tools
        assert [tool.name for tool in listed] == [f"cortex_{name}" for name in DEFAULT]
        added = await call(client, "cortex_add", text=f"The kitten saw the veterinarian on {version}.", wing=version)
        assert (await call(client, "cortex_search", query="animal doctor", wing=version))["results"][0]["id"] == added[
            "id"
        ]


@pytest.mark.anyio
async def test_the_default_tools_work_in_the_agents_project(shared, tmp_path):
    git(project := tmp_path / "shop", "init")
    async with connect(shared, folder=project) as client:
        note = await call(client, "cortex_add", text="Größen are in 毫米.", tags=["units"], wing="")
        assert "Größen are in 毫米." in json.dumps(await call(client, "cortex_get", id=note["id"]), ensure_ascii=False)
        assert len(shared.drawers(wing="shop", tags=["units"])) == 1
        await call(client, "cortex_forget", id=note["id"])
        assert (await call(client, "cortex_search", query="Größen", wing="shop"))["results"] == []

        await call(
            client, "cortex_kg_add", subject="billing", predicate="runs_on", object="Postgres", valid_from="2025"
        )
        assert "Postgres" in str(await call(client, "cortex_kg_query", entity="billing"))
        assert (await call(client, "cortex_kg_query", entity="billing", as_of="2024"))["facts"] == []

        error = "error: linker `cc` not found"
        assert (await call(client, "cortex_fix", error=error))["matches"] == []
        await call(client, "cortex_evolve", error=error, fix="Install gcc.")
        assert (await call(client, "cortex_fix", error=error))["matches"][0]["fix"] == "Install gcc."

        await call(
            client, "cortex_project_memory_store", kind="decision", title="Queue on Redis", rationale="It is there"
        )
        assert "Queue on Redis" in str(
            await call(client, "cortex_project_memory_query", query="queue", kind="decision")
        )
        assert shared.client.context(cwd=project)["text"] == ""


@pytest.mark.anyio
async def test_a_search_with_just_a_file_gives_its_story(shared, tmp_path):
    project = repository(tmp_path / "ledger")
    made = commit(project, "Round half to even\n\nThe auditor asked for it.", {"src/tax.py": "RATE = 2"})
    commit(project, "Round the logo", {"logo.css": "a {}"})
    shared.client.mine(project)
    async with connect(shared, folder=project) as client:
        for query in ({}, {"query": ""}, {"query": "round"}):
            found = await call(client, "cortex_search", file="src/tax.py", **query)
            assert [one["text"][:10] for one in found["results"] if made[:7] in str(one)] == ["Round half"]
            assert "logo" not in str(found)
        assert "query is required" in await refusal(client, "cortex_search")


@pytest.mark.anyio
async def test_an_agent_cites_the_user_closes_a_task_and_replaces_a_decision(shared, tmp_path):
    git(project := tmp_path / "depot", "init")
    old = shared.client.memory_add("decision", "Queue on Redis", cwd=project)["id"]
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "mcp", "cwd": str(project)}
    assert "cortex_project_memory_store" in shared.client.hook(prompt | {"prompt": "no, we use uv here"})["text"]
    async with connect(shared, folder=project) as client:
        listed = (await client.list_tools()).model_dump_json(exclude_none=True, by_alias=True)
        assert len(listed) < 5000
        store = "cortex_project_memory_store"
        rule = await call(client, store, kind="convention", title="Use uv for Python packages")
        task = await call(client, store, kind="task", title="Rename the depot tables")
        assert "Rename the depot" in shared.client.context(cwd=project)["text"]
        await call(client, "cortex_project_memory_update", id=task["id"], status="done")
        await call(client, store, kind="decision", title="Queue on Postgres", replaces=old)
    told = [(item["text"], bool(item["cautions"])) for item in shared.client.context(cwd=project)["items"]]
    assert told == [("Use uv for Python packages", False), ("Queue on Postgres", True)]
    origin = {"speaker": "user", "conversation": "mcp", "passage": "no, we use uv here"}
    assert shared.client.memory_show(rule["id"])["origin"] == origin


@pytest.mark.anyio
async def test_all_tools_add_those_for_typed_memories(shared, tmp_path):
    git(project := tmp_path / "opened-in-cursor", "init")
    async with connect(shared, "--tools", "all", folder="/", CORTEX_PROJECT=str(project)) as client:
        listed = (await client.list_tools()).tools
        assert [tool.name for tool in listed[len(DEFAULT) :]] == [f"memory_{name}" for name in FOR_TYPED_MEMORIES]
        for tool in listed:
            Draft202012Validator.check_schema(tool.input_schema)
            assert [word for word in ("$ref", "anyOf", "oneOf") if word in json.dumps(tool.input_schema)] == []
            assert f"`{tool.name}`" in (ROOT / "docs" / "agents.md").read_text()

        parent = await call(client, "memory_add", kind="component", title="Checkout")
        sections = [{"label": "Done when", "body": "vouchers apply"}]
        task = await call(client, "memory_add", kind="task", title="Add vouchers", sections=sections, tags=["q3"])
        await call(client, "memory_link", fromId=parent["id"], toId=task["id"], type="contains")
        assert "vouchers apply" in str(await call(client, "memory_show", id=task["id"]))
        for tool, arguments in {
            "memory_children": {"id": parent["id"]},
            "memory_list": {"kind": "task", "status": "open", "tags": ["q3"]},
            "memory_query": {"text": "discount codes and vouchers", "kind": "task"},
        }.items():
            assert [found["id"] for found in (await call(client, tool, **arguments))["results"]] == [task["id"]]
        assert len(shared.drawers(wing=project.name, kind="component")) == 1


@pytest.mark.anyio
async def test_bad_calls_are_errors_that_say_what_to_do(shared):
    async with connect(shared) as client:
        assert "The nearest is 'limit'" in await refusal(client, "cortex_search", query="x", limt=3)
        assert "query is required" in await refusal(client, "cortex_search")
        assert "limit" in await refusal(client, "cortex_search", query="x", limit="many")
        assert "No drawer has the id" in await refusal(client, "cortex_get", id="ffffff")
        assert "characters" in await refusal(client, "cortex_add", text="x" * 2_000_000)
        with pytest.raises(MCPError, match="nearest is 'cortex_add'"):
            await client.call_tool("cortex_ad", {})
        assert "results" in await call(client, "cortex_search", query='" OR 1; --')


@pytest.mark.anyio
async def test_ten_servers_share_one_daemon_and_outlive_it(unstarted):
    async def agent(number):
        async with connect(unstarted) as client:
            await call(client, "cortex_add", text=f"Agent {number} was here.")
            if await everyone.wait() == 0:
                assert unstarted.log().count('"started"') == 1
                unstarted.stop()
            await everyone.wait()
            return len((await call(client, "cortex_search", query="agent was here", limit=20))["results"])

    everyone = asyncio.Barrier(10)
    assert await asyncio.gather(*map(agent, range(10))) == [10] * 10
    assert unstarted.log().count('"started"') == 2


def test_stdout_has_nothing_but_protocol_and_the_tool_list_is_short(unstarted):
    write(unstarted.home / "config.yaml", "search: [")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    search = {"name": "cortex_search", "arguments": {"query": "é"}}
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": unstarted.env(LC_ALL="C", PYTHONUTF8="0")}
    with subprocess.Popen([BIN / "cortex", "mcp"], **options) as server:

        def ask(its_id, method, params, noise=b""):
            request = json.dumps(
                {"jsonrpc": "2.0", "id": its_id, "method": method, "params": params}, ensure_ascii=False
            )
            server.stdin.write(noise + request.encode() + b"\n")
            server.stdin.flush()
            while (reply := json.loads(line := server.stdout.readline()))["id"] != its_id:
                assert reply["jsonrpc"] == "2.0"
            return line.decode(), reply["result"]

        ask(1, "initialize", hello)
        listed, _ = ask(2, "tools/list", {}, b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        assert 1000 < len(listed) < 5000
        _, result = ask(3, "tools/call", search, b"garbage \xff\n")
        assert (result["isError"], "config.yaml" in result["content"][0]["text"]) == (True, True)
        server.stdin.close()
        assert (server.stdout.read(), server.wait()) == (b"", 0)


@pytest.mark.parametrize(("count", "text"), [(500, "word " * 300), (1, "字" * 200_000)], ids=["many", "long"])
def test_a_large_result_is_shortened_from_its_end_and_says_so(count, text):
    shown = results.as_text({"results": [{"id": str(number), "text": text} for number in range(count)]})
    assert MAX_TOOL_RESULT_CHARS / 2 < len(shown.encode()) <= MAX_TOOL_RESULT_CHARS
    assert (json.loads(shown)["results"][0]["id"], "Shortened" in json.loads(shown)["notices"][0]) == ("0", True)


@pytest.mark.anyio
async def test_a_process_for_which_cortexd_is_off_stores_nothing(shared):
    async with connect(shared, CORTEX_DISABLE="1") as client:
        assert "CORTEX_DISABLE is set" in await refusal(client, "cortex_add", text="Off the record.", wing="off")
    assert shared.client.list(wing="off")["results"] == []


@pytest.mark.anyio
async def test_a_server_that_outlives_an_uninstall_starts_no_palace(tmp_path, model_folder):
    with set_up(tmp_path / "home") as cortex:
        async with connect(cortex) as client:
            await call(client, "cortex_add", text="Before.")
            cortex.json("uninstall", "--purge-data", "--yes")
            assert "was uninstalled" in await refusal(client, "cortex_add", text="After.")
        assert not cortex.home.exists()


@pytest.mark.anyio
async def test_the_server_says_when_to_use_it_and_that_no_tool_leaves_the_machine(shared):
    async with connect(shared, "--tools", "all", mode="legacy") as client:
        assert {tool.annotations.open_world_hint for tool in (await client.list_tools()).tools} == {False}
        assert all(name in client.instructions for name in ("cortex_search", "cortex_project_memory_store"))


def test_half_an_emoji_is_stored(shared):
    params = {"name": "cortex_add", "arguments": {"text": "Cut in half: \ud83d", "wing": "halves"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([BIN / "cortex", "mcp"], env=shared.env(), **pipes) as server:
        server.stdin.write(f"{request}\n".encode())
        assert not json.loads(server.stdout.readline())["result"].get("isError")
    assert shared.texts(wing="halves") == ["Cut in half: \ufffd"]


def test_each_request_gets_an_answer_and_nothing_heavy_is_loaded(unstarted):
    later = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}}
    asked = [("prompts/list", {}), ("tools/list", later), ("ping", {}), ("initialize", {"protocolVersion": "2099"})]
    requests = [{"jsonrpc": "2.0", "id": 1, "method": method, "params": params} for method, params in asked]
    stdin = "\n".join(["{", "[]", '{"method": "notifications/initialized"}', *map(json.dumps, requests)])
    answers = [*map(json.loads, unstarted.run("mcp", stdin=stdin.encode()).stdout.splitlines())]
    assert [answer.get("error", {}).get("code") for answer in answers] == [-32700, -32600, -32601, -32022, None, None]
    assert answers[-1]["result"]["protocolVersion"] == "2025-11-25"
    assert not {"mcp", "pydantic", "asyncio", "click", "inspect"} & imported_by(unstarted, "mcp")
