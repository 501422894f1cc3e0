"""A real Chroma server, as `chroma run` starts it."""

import json
import socket
import subprocess
from http.client import HTTPConnection
from pathlib import Path

from cortexd.index.server import ChromaServer
from support.harness import BIN, eventually

COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Chroma:
    def __init__(self, folder, port=None):
        self.folder, self.port, self.process = Path(folder), port or free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [BIN / "chroma", "run", "--path", self.folder, "--host", "127.0.0.1", "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=self.folder)

        def answers():
            assert self.process.poll() is None, "the Chroma server did not start"
            return not ChromaServer(self.url).problem()

        eventually(answers)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def ask(self, route, body=None):
        connection = HTTPConnection("127.0.0.1", self.port)
        content = body and json.dumps(body)
        connection.request(
            "POST" if body else "GET", COLLECTIONS + route, content, {"Content-Type": "application/json"}
        )
        with connection.getresponse() as response:
            answer = json.load(response)
        connection.close()
        return answer

    def counts(self):
        """The vectors in each collection, by its name."""
        return {one["name"]: self.ask(f"/{one['id']}/count") for one in self.ask("")}
