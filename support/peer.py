"""Runs MemPalace from its own virtual environment, in a scratch home, on every core."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from huggingface_hub import hf_hub_download

from support.chroma_server import free_port
from support.harness import eventually, write

MODEL_FILES = "onnx/model.onnx tokenizer.json config.json tokenizer_config.json special_tokens_map.json vocab.txt"

_THREADS = "from mempalace.config import MempalaceConfig; print(MempalaceConfig().embedding_threads)"
# It keeps stdout to itself, and times the call alone.
_SEARCHES = """
import json, os, sys, time
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
from mempalace.searcher import search_memories
for line in sys.stdin:
    began = time.perf_counter()
    found = search_memories(palace_path=sys.argv[1], **json.loads(line))
    took = time.perf_counter() - began
    hits = [{"source": hit["source_path"], "text": hit["text"]} for hit in found["results"]]
    print(json.dumps([hits, took]), file=answers, flush=True)
"""


class Peer:
    def __init__(self, scratch, venv, **environment):
        self.palace, self._bin, home = scratch / "peer", venv.absolute() / "bin", scratch / "home"
        model = home / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
        model.mkdir(parents=True)
        for name in MODEL_FILES.split():
            (model / Path(name).name).symlink_to(hf_hub_download("Xenova/all-MiniLM-L6-v2", name))
        # Given in the environment, this would keep its command from using its server.
        write(home / ".config/mempalace/config.json", json.dumps({"embedding_threads": 0}))
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(home), "ORT_DISABLE_TELEMETRY": "1", **environment}
        with self.python(_THREADS, "") as check:
            if check.stdout.read().strip() != b"0":
                raise SystemExit(f"MemPalace in {venv} did not take the setting that gives it every core.")

    def run(self, *arguments):
        command = [self._bin / "mempalace", "--palace", self.palace, *arguments]
        return subprocess.run(command, env=self._environment, check=True, capture_output=True)

    def python(self, code, argument):
        """The code gets the palace and `argument` as its own arguments."""
        command = [self._bin / "python", "-c", code, self.palace, argument]
        return subprocess.Popen(command, env=self._environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    @contextmanager
    def warm(self):
        """Gives the process's id, and a function that returns a search's hits and seconds."""

        def search(query, **options):
            process.stdin.write(json.dumps({"query": query, **options}).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        with self.python(_SEARCHES, "") as process:
            yield process.pid, search

    @contextmanager
    def serving(self):
        """With its optional server, which its command then hands searches to. Gives its process id, and a search."""

        def search(query):
            params = {"name": "mempalace_search", "arguments": {"query": query, "limit": 10}}
            request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
            with closing(HTTPConnection("127.0.0.1", port)) as connection:
                connection.request("POST", "/mcp", request, {"Content-Type": "application/json"})
                return json.loads(json.load(connection.getresponse())["result"]["content"][0]["text"])["results"]

        port = free_port()
        command = [self._bin / "mempalace", "serve", "--palace", self.palace, "--port", str(port)]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=self._environment, **quiet) as server:
            try:
                eventually(lambda: b"forwarding search" in self.run("search", "ready?").stderr, 120)
                yield server.pid, search
            finally:
                server.terminate()

    def drawers_of(self, path):
        sql = """SELECT count(*) FROM embedding_metadata JOIN embeddings USING (id)
                 JOIN segments ON segments.id = segment_id JOIN collections ON collections.id = collection
                 WHERE name = 'mempalace_drawers' AND key = 'source_file' AND string_value = ?"""
        with closing(sqlite3.connect(f"{(self.palace / 'chroma.sqlite3').as_uri()}?mode=ro", uri=True)) as db:
            return db.execute(sql, [str(path)]).fetchone()[0]
