"""Has the real MemPalace make the small palaces that the import is tested on, one for each of its local back ends.

python -m scripts.build_mempalace_fixture PEER_VENV
"""

import json
import os
import shutil
import sys
from pathlib import Path

from support.harness import ROOT, write
from support.peer import Peer
from support.transcripts import claude, lines

FIXTURE = ROOT / "tests" / "fixtures" / "mempalace"
WORKSHOP = Path("/tmp/cortexd-fixture")  # a palace holds paths, and these should be nobody's
WRITTEN_AT = 1_700_000_000

# Longer than a chunk, so that only joined chunks show where it ends.
PRIVATE = "<private>" + "The hidden remark goes on. " * 40 + "</private>"
STEPS = [f"Step {number} of a release is to check gauge {number} against the manifest." for number in range(40)]
GUIDE = "# Releasing\n\n" + "\n\n".join([*STEPS[:20], PRIVATE, *STEPS[20:]]) + "\n"
SHORT_NOTE = "We keep invoices in Postgres at postgres://app:not-a-real-1@db/x."
LONG_NOTE = " ".join(f"Finding {number}: the importer waits on queue {number}." for number in range(45))

SERVER = "import sys; from mempalace.mcp_server import main; sys.argv[1:] = ['--palace', sys.argv[1]]; main()"
BILLING = {"subject": "Billing API", "predicate": "runs_on"}
CALLS = [
    ("add_drawer", {"wing": "billing", "room": "decisions", "content": SHORT_NOTE}),
    ("add_drawer", {"wing": "billing", "room": "findings", "content": LONG_NOTE}),
    ("diary_write", {"agent_name": "builder", "entry": "Finished the tax rounding today.", "topic": "tax"}),
    ("kg_add", BILLING | {"object": "MySQL", "valid_from": "2023-01-01", "valid_to": "2024-02-29"}),
    ("kg_add", BILLING | {"object": "Postgres 16", "valid_from": "2024-03-01"}),
    ("kg_add", BILLING | {"predicate": "owned_by", "object": "Payments", "valid_to": "2024-05-01T12:00:00Z"}),
]


def call_its_tools(peer):
    with peer.python(SERVER, "") as server:
        for number, (tool, arguments) in enumerate(CALLS):
            call = {"name": f"mempalace_{tool}", "arguments": arguments}
            server.stdin.write(lines({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": call}).encode())
            server.stdin.flush()
            reply = json.loads(server.stdout.readline())
            assert json.loads(reply["result"]["content"][0]["text"])["success"], reply
        server.stdin.close()


def build(backend, venv):
    peer = Peer(WORKSHOP / backend, venv, MEMPALACE_BACKEND=backend)
    peer.run("mine", WORKSHOP / "project", "--wing", "releases")
    peer.run("mine", WORKSHOP / "talk", "--wing", "chats", "--mode", "convos")
    call_its_tools(peer)
    (FIXTURE / backend).mkdir(parents=True)
    for database in [*peer.palace.glob("*.sqlite3"), *peer.palace.glob("*.sqlite3-wal")]:
        shutil.copy(database, FIXTURE / backend)


def main():
    shutil.rmtree(FIXTURE, ignore_errors=True)
    WORKSHOP.mkdir()
    try:
        os.utime(write(WORKSHOP / "project" / "guide.md", GUIDE), (0, WRITTEN_AT))
        question = claude("user", "Why did the nightly export of the ledger time out again?", 1)
        answer = claude("assistant", "The ledger has no index on booked_at, so the export scans it all.", 2)
        write(WORKSHOP / "talk" / "session.jsonl", lines(question, answer))
        for backend in ("chroma", "sqlite_exact"):
            build(backend, Path(sys.argv[1]))
    finally:
        shutil.rmtree(WORKSHOP)


if __name__ == "__main__":
    main()
