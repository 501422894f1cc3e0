"""Drives Firefox through geckodriver. Playwright can drive only its own patched build."""

import json
import shutil
import subprocess
import urllib.request
from contextlib import contextmanager, suppress

from support.chroma_server import free_port
from support.harness import eventually

ENTER = "\ue007"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def missing():
    return [name for name in ("firefox", "geckodriver") if not shutil.which(name)]


class Firefox:
    def __init__(self, address):
        self._address = address

    def send(self, path, body=None, method=None):
        content = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            self._address + path, content, {"Content-Type": "application/json"}, method=method
        )
        with _DIRECT.open(request, timeout=120) as response:
            return json.load(response)["value"]

    def run(self, script, *arguments):
        return self.send("/execute/sync", {"script": script, "args": arguments})

    def text(self, selector="main"):
        return self.run("return document.querySelector(arguments[0])?.innerText ?? ''", selector)

    def shows(self, text, selector="main"):
        eventually(
            lambda: text in self.text(selector) and self.run("return !!document.querySelector('[aria-busy=false]')")
        )

    def click(self, text):
        """The first link or button with this text, in the open dialog if there is one."""
        script = """const all = (document.querySelector("dialog") ?? document).querySelectorAll("a, button");
                    return [...all].find((one) => one.innerText === arguments[0]);"""
        [element] = eventually(lambda: self.run(script, text)).values()
        self.send(f"/element/{element}/click", {})

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": actions}]})


@contextmanager
def firefox():
    port = free_port()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = ["geckodriver", "--port", str(port), "--websocket-port", str(free_port())]
    with subprocess.Popen(command, **quiet) as driver:
        try:
            server = Firefox(f"http://127.0.0.1:{port}")

            def is_ready():
                with suppress(OSError):
                    return server.send("/status")["ready"]

            eventually(is_ready)
            options = {"moz:firefoxOptions": {"args": ["-headless"]}}
            session = server.send("/session", {"capabilities": {"alwaysMatch": options}})["sessionId"]
            browser = Firefox(f"http://127.0.0.1:{port}/session/{session}")
            try:
                yield browser
            finally:
                browser.send("", method="DELETE")
        finally:
            driver.terminate()
