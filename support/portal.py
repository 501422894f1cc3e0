"""Runs `cortex serve`, and reaches it as a script or a browser would. The benchmarks use it too.

python -m support.portal    fetches a Chromium, unless there is one
"""

import http.client
import json
import os
import shutil
import subprocess
import sys
from collections import namedtuple
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

from support.harness import ROOT

Reply = namedtuple("Reply", "status body headers")

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


class Portal:
    def __init__(self, cortex, *arguments, cwd=None):
        self.cortex = cortex
        command = [cortex.programs / "cortex", *(arguments or ["serve", "--port", "0"]), "--json"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.process = subprocess.Popen(command, env=cortex.env(), cwd=cwd, text=True, **pipes)
        address = json.loads(self.process.stdout.readline())
        self.url, self.port, self.token = address["url"], address["port"], address["token"]
        self.origin = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.communicate(timeout=30) == ("", "")
        assert self.process.returncode == 0

    def request(self, method, path, body=None, **headers):
        """A header that is None is left out. A body that is not bytes is sent as JSON."""
        given = {"Authorization": f"Bearer {self.token}"} | {k.replace("_", "-"): v for k, v in headers.items()}
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(
                method, path, content, {name: value for name, value in given.items() if value is not None}
            )
            response = connection.getresponse()
            content = response.read()
        is_json = content and response.headers["Content-Type"] == "application/json"
        return Reply(response.status, json.loads(content) if is_json else content, response.headers)

    def ok(self, method, path, body=None):
        reply = self.request(method, path, body)
        assert reply.status in (200, 201), reply.body
        return reply.body


@contextmanager
def _playwright():
    """With the path of the Chromium that CHROMIUM names, or one on the PATH, or the one in the checkout, if any."""
    os.environ["PLAYWRIGHT_BROWSERS_PATH"] = str(ROOT / ".cache" / "browsers")
    with sync_playwright() as playwright:
        choices = filter(None, [os.environ.get("CHROMIUM"), *_BROWSERS, playwright.chromium.executable_path])
        yield playwright, next(filter(None, map(shutil.which, choices)), None)


@contextmanager
def chromium():
    """None if there is none."""
    with _playwright() as (playwright, path):
        yield path and playwright.chromium.launch(executable_path=path)  # it ends with Playwright


def settled(page):
    page.locator("main[aria-busy=false]").wait_for()
    return page


def visit(page, path):
    """As a link in the page would."""
    page.evaluate("address => import('/portal/router.js').then((router) => router.go(address))", f"#/{path}")
    return page


def click(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def press(page, name):
    """Tabs to the link or button with this text, and presses Enter."""
    settled(page)
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate(
            "name => document.activeElement.matches('a, button') && document.activeElement.innerText === name", name
        ):
            page.keyboard.press("Enter")
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")  # a link is followed
            return settled(page)
    raise AssertionError(f"Tab never reaches {name}")


if __name__ == "__main__":
    with _playwright() as (_, found):
        sys.exit(
            not found and subprocess.call([sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"])
        )
