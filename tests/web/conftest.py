import shutil

import pytest
from playwright.sync_api import expect

from support import shop
from support.harness import Cortex, git
from support.portal import Portal, chromium, settled

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def portal(shared, tmp_path_factory):
    """On the module's daemon, and started in a project named api."""
    folder = tmp_path_factory.mktemp("projects") / "api"
    git(folder, "init")
    with Portal(shared, cwd=folder) as portal:
        yield portal


@pytest.fixture(scope="module")
def browser():
    """For a module and no longer, since Playwright keeps an event loop running in this thread."""
    with chromium() as browser:
        if browser is None:
            pytest.skip("there is no Chromium; install one, or name it in CHROMIUM")
        yield browser


@pytest.fixture
def browse(browser):
    """Opens a portal's link. Afterwards no page may have failed, logged an error, or asked another server."""
    contexts, faults = [], []

    def browse(portal, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(f"{portal.origin}/") or faults.append(request.url))
        page.goto(portal.url)
        return settled(page)

    yield browse
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(browse, portal):
    return browse(portal)


@pytest.fixture(scope="module")
def lived_in(tmp_path_factory, model_folder):
    """The shop's folder, with its palace inside, and the address of each page."""
    home = tmp_path_factory.mktemp("shop")
    pages = shop.build(home)
    shutil.copytree(home, home.with_suffix(".kept"))
    return home, pages


@pytest.fixture
def shop_portal(lived_in):
    """On a fresh copy, and started outside the project."""
    home, _ = lived_in
    shutil.rmtree(home)
    shutil.copytree(home.with_suffix(".kept"), home)
    with Cortex(home / "palace") as cortex, Portal(cortex.start(), cwd=home) as portal:
        yield portal
