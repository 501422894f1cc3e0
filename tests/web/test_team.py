"""Promise: on a team's well-filled daemon, the owner, a member and a remote administrator each get what works."""

import shutil

import pytest
from playwright.sync_api import expect

from support import shop
from support.atlas import NO_DATABASE
from support.harness import ROOT, eventually, git
from support.portal import Portal, click, press, visit
from support.teams import Host


@pytest.fixture(scope="module")
def host(tmp_path_factory, model_folder):
    """The owner's palace has missed a night. The team's project `api` has our own manual and source as its manuals."""
    folder = tmp_path_factory.mktemp("team")
    shop.build(folder, days_ago=2)
    shutil.move(folder / "palace", folder / "server")
    with Host(folder).start() as host:
        host.ana, host.root = host.add("ana", "api"), host.add("root", admin=True)
        for part in ("docs", "cortexd/store", "cortexd/web"):
            host.client.mine(ROOT / part, wing="api", layer="knowledge")
        host.project = folder / "laptop" / "api"
        git(host.project, "init")
        for number in range(3):
            host.ana.client.evolve(
                NO_DATABASE, fix="Start the database.", conversation=str(number), by_agent=True, cwd=host.project
            )
        yield host


def menu(page):
    return page.locator("header nav a:visible").all_inner_texts()


def buttons(page, path):
    return set(visit(page, path).locator("main button:visible").all_inner_texts())


def test_the_owner_sees_the_night_that_the_scheduler_began_and_writes_a_rule(browse, host):
    def has_run():
        return (
            next(run for run in host.client.dmn_status()["runs"] if run["name"] == "nightly")["trigger"] == "schedule"
        )

    eventually(lambda: has_run() and not host.client.dmn_status()["running"])
    with Portal(host, cwd=host.folder) as portal:
        page = browse(portal)
        night = visit(page, "nights").locator(".cards > li", has_text="nightly").first
        expect(night).to_contain_text("consolidate")
        expect(night).not_to_contain_text("by hand")
        assert host.client.status()["drawers"] > 1000
        click(visit(page, "review").locator(".item", has_text="pnpm"), "Write into the file")
        click(page, "Write the rule")
        expect(page.locator("#notice")).to_contain_text("Promoted “use pnpm, not npm”")
        assert "use pnpm, not npm" in (host.folder / "shop" / "CLAUDE.md").read_text()


def test_a_member_gets_the_line_to_add_and_no_control_that_would_be_refused(browse, host):
    manual = host.ana.client.list(layer="knowledge")["results"][0]["id"]
    with Portal(host.ana, cwd=host.project) as portal:
        page = browse(portal, permissions=["clipboard-read", "clipboard-write"])
        click(page.locator(".item", has_text="ECONNREFUSED"), "Line for your file")
        click(page, "Copy it")
        expect(page.locator("#notice")).to_contain_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == f"- If you see `{NO_DATABASE}`: Start the database."

        assert "Backups" not in menu(page)
        for name in menu(page):
            expect(press(page, name).get_by_role("alert")).to_have_count(0)
        assert (buttons(page, "nights"), buttons(page, f"drawer/{manual}")) == (set(), set())
        expect(visit(page, "project?wing=api").locator(".briefing")).to_contain_text("Start the database.")
        page.locator("section", has_text="never offered").get_by_role("button", name="Stop").click()
        expect(page.locator(".chip", has_text="stopped")).to_be_visible()
        click(page, "Undo")
        expect(page.locator(".briefing")).to_be_visible()
        click(visit(page, "review"), "Accept")
        expect(page.get_by_text("Nothing waits for you")).to_be_visible()
        click(page, "Undo")
        expect(page.locator(".item")).to_have_count(1)


def test_a_remote_administrator_previews_the_truth_and_is_offered_no_undo_that_fails(browse, host):
    manual = host.root.client.list(layer="knowledge")["results"][0]["id"]
    host.ana.client.add("Before.", wing="api")
    host.root.client.dmn_run("backup")
    host.ana.client.add("Her private afterthought.", wing="api")
    with Portal(host.root, cwd=host.folder) as portal:
        page = browse(portal)
        assert "Line for your file" in buttons(page, "review")
        assert buttons(page, f"drawer/{manual}") >= {"Pin", "Forget"}
        assert buttons(page, "nights") >= {"Run nightly now"}
        visit(page, "backups").get_by_role("button", name="Restore users/ana/").first.click()
        expect(page.get_by_role("dialog")).to_contain_text("1 drawer will go, 0 will come back")
        assert not {"damaged", "afterthought."} & set(page.get_by_role("dialog").inner_text().split())
        click(page, "Roll back")
        expect(page.locator("#notice")).to_contain_text("Rolled back")
    with Portal(host.ana, cwd=host.project) as portal:
        row = visit(browse(portal), "history").locator(".row").first
        expect(row).to_contain_text("Rolled back")
        expect(row.get_by_role("button")).to_have_count(0)


def test_a_revoked_token_is_called_that(browse, host):
    with Portal(host.add("bo"), cwd=host.folder) as portal:
        page = browse(portal)
        host.client.team_token_revoke("bo")
        expect(press(page, "Memories").get_by_role("alert")).to_contain_text("revoked")
        expect(page.locator("main")).not_to_contain_text("cortex serve")
