"""Promise: the main paths work in Firefox too."""

import pytest

from support import firefox
from support.firefox import ENTER
from support.harness import eventually

pytestmark = pytest.mark.skipif(
    bool(firefox.missing()), reason=f"not on the PATH: {', '.join(firefox.missing())}; conda-forge has both"
)
OVERFLOW = "return document.documentElement.scrollWidth - innerWidth"


def test_review_a_project_a_conversation_search_and_the_editor(shop_portal, lived_in):
    client = shop_portal.cortex.client
    with firefox.firefox() as browser:
        browser.send("/url", {"url": shop_portal.url})
        browser.shows("most worth your time")
        waiting = client.review()["total"]
        browser.type("ja")
        browser.shows("Accepted “", "#notice")
        assert client.review()["total"] == waiting - 1
        browser.type("u")
        browser.shows("Undid", "#notice")
        browser.click("Make a guard")
        browser.shows("The command", "dialog")
        browser.type(f"git commit --no-verify{ENTER}")
        browser.shows("may not run", "#notice")

        browser.click("atlas")
        browser.shows("Is it working?")
        assert client.project("atlas")["briefing"]["lines"][0]["line"] in browser.text(".briefing")
        browser.click("Stop")
        browser.shows("Dismissed “", "#notice")
        browser.click("Add a scale bar in miles")
        browser.shows("Told: the briefing")

        browser.type("/")
        browser.shows("the newest first")
        browser.type(f"geocoder{ENTER}")
        browser.shows("geocoder", "mark")
        browser.click("Memories")
        browser.click("New memory")
        browser.shows("Rationale")
        browser.type(f"Written in Firefox{ENTER}")
        browser.shows("Added the memory “Written in Firefox” to the wing atlas", "#notice")

        for path in lived_in[1].values():
            browser.run("document.querySelector('h1').remove(); location.hash = arguments[0]", f"#/{path}")
            eventually(lambda: browser.text("h1"))
            assert (browser.text("[role=alert]"), browser.run(OVERFLOW) <= 0) == ("", True), path
