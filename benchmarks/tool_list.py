"""What an MCP server costs an agent before it is used: the size of its tool list, and its start.

python -m benchmarks.tool_list PEER_VENV
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from pathlib import Path

import mcp

from support.harness import BIN

STARTS = 5


async def listing(home, program, *arguments):
    environment = {"HOME": home, "CORTEX_AUTOSTART": "0", "ORT_DISABLE_TELEMETRY": "1"}
    server = mcp.StdioServerParameters(command=str(program), args=list(arguments), env=environment)
    began = time.perf_counter()
    async with mcp.Client(server, mode="legacy") as client:
        tools = (await client.list_tools()).tools
        seconds = time.perf_counter() - began
    return [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path)
    peer = parser.parse_args().peer.absolute() / "bin"
    servers = {
        "cortex mcp": [BIN / "cortex", "mcp"],
        "cortex mcp --tools all": [BIN / "cortex", "mcp", "--tools", "all"],
        **{name: [peer / name] for name in ("mempalace-mcp", "mempalace-light-mcp")},
    }
    with tempfile.TemporaryDirectory() as home:
        for name, command in servers.items():
            lists, seconds = zip(*(asyncio.run(listing(home, *command)) for _ in range(STARTS)), strict=True)
            size = len(json.dumps(lists[0]))
            print(
                f"{name}: {len(lists[0])} tools, {size:,} characters, listed after {statistics.median(seconds):.1f} s"
            )


if __name__ == "__main__":
    main()
