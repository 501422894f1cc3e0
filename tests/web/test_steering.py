"""Promise: in a real browser, what the palace did by itself can be seen, accepted and taken back."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from support.harness import overwrite
from support.portal import Portal, click, press, settled, visit


@pytest.fixture
def page(browse, shop_portal):
    return browse(shop_portal)


@pytest.fixture
def client(shop_portal):
    return shop_portal.cortex.client


def test_a_pattern_is_previewed_made_a_rule_reworded_taken_out_or_dismissed(page, client, lived_in):
    rules = lived_in[0] / "shop" / "CLAUDE.md"
    before, dialog = rules.read_text(), page.get_by_role("dialog")
    error = visit(page, "patterns?wing=shop").locator(".cards > li", has_text="stripe")
    click(error, "Make it a rule")
    expect(dialog.locator(".added")).to_contain_text(["uv sync --extra payments"])
    expect(dialog.get_by_label("The file")).to_contain_text(str(rules))
    dialog.get_by_label("The rule").fill("Install the payments extra first.")
    expect(dialog.locator(".added")).to_contain_text(["Install the payments extra first."])
    assert rules.read_text() == before
    click(dialog, "Write the rule")
    expect(page.get_by_role("link", name="Ready (1)")).to_be_visible()
    assert "- Install the payments extra first." in rules.read_text()

    press(page, "Dismiss")
    expect(page.get_by_role("link", name="Dismissed (1)")).to_be_visible()
    press(page, "Undo")
    expect(page.locator(".cards").get_by_text("use pnpm, not npm")).to_be_visible()

    page.get_by_role("link", name="Rules (2)").click()
    expect(error).to_contain_text("Install the payments extra first.")
    error.get_by_role("button", name="Reword").click()
    dialog.get_by_label("The rule").fill("Sync the payments extra.")
    click(dialog, "Write the rule")
    expect(error).to_contain_text("Sync the payments extra.")
    error.get_by_role("button", name="Take out").click()
    expect(dialog.locator(".removed")).to_contain_text(["Sync the payments extra."])
    click(dialog, "Take it out")
    expect(page.get_by_role("link", name="Rules (1)")).to_be_visible()
    assert rules.read_text() == before

    client.evolve("OSError: the printer is on fire", cwd=rules.parent)
    click(visit(page, "patterns?state=tracked"), "Make it a rule")
    expect(dialog).to_contain_text("has no fix")
    dialog.get_by_label("The rule").fill("Never print.")
    click(dialog, "Write the rule")
    expect(page.get_by_role("link", name="Rules (2)")).to_be_visible()
    assert "- Never print." in rules.read_text()


def test_a_night_shows_what_it_did_and_is_undone(page, client):
    def guessed_links():
        return [edge for edge in client.memory_graph()["edges"] if edge["strength"] and edge["type"] != "came_from"]

    def copies():
        return max(hit["copies"] for hit in client.search("Refunds go through the same queue")["results"])

    made = guessed_links()
    night = visit(page, "nights").locator(".cards > li", has_text="nightly").first
    connections = night.locator(".row", has_text="connections")
    connections.get_by_text("What it touched").click()
    expect(connections.locator(".plain li")).to_have_count(len(made))
    expect(connections.locator(".plain")).to_contain_text("job queue runs_on Postgres")
    click(night, "Undo connections")
    expect(connections.get_by_text("undone")).to_be_visible()
    assert (guessed_links(), copies()) == ([], 4)
    click(page, "Take that back")
    click(night, "Undo all of it")
    expect(night.get_by_text("undone")).to_have_count(2)
    assert (guessed_links(), copies()) == ([], 3)

    runs = client.dmn_status()["total"]
    page.get_by_role("link", name="Last").click()
    expect(page.locator(".cards > li")).to_have_count((runs - 1) % 7 + 1)
    click(page, "Run nightly now")
    expect(page.locator("#notice")).to_contain_text("The nightly jobs have run.")
    assert client.dmn_status()["total"] == runs + 1


def test_facts_lie_on_a_timeline_and_are_added_and_ended(page, client):
    def bar(text):
        return page.locator(".timeline li", has_text=text).locator(".track span").bounding_box()

    visit(page, "facts").get_by_role("link", name="job queue").first.click()
    expect(page.get_by_text("2 facts")).to_be_visible()
    assert bar("Redis")["x"] + bar("Redis")["width"] == pytest.approx(bar("Postgres")["x"], abs=1)
    assert bar("Redis")["width"] > 5 * bar("Postgres")["width"]

    click(page, "Add a fact")
    for label, text in {
        "Subject": "job queue",
        "Predicate": "owner",
        "Object": "payments",
        "From": "03/04/2020",
    }.items():
        page.get_by_role("dialog").get_by_label(label).fill(text)
    click(page, "Add")
    expect(page.get_by_role("alert")).to_contain_text("2020-04-03")
    page.get_by_label("From").fill("2020-04-03")
    click(page, "Add")
    click(page, "End: job queue owner payments")
    page.get_by_label("What holds instead").fill("platform")
    click(page, "End it")
    expect(page.get_by_text("4 facts")).to_be_visible()
    assert [fact["object"] for fact in client.kg_query("job queue")["facts"]] == ["Postgres", "platform"]


def test_a_mistyped_fact_is_mended_and_a_month_is_asked_about(page, client):
    client.kg_add("cache", "runs_on", "Memcahced", valid_from="2019-03-10T14:30", valid_to="2019-03-20", wing="shop")
    visit(page, "facts").get_by_label("Held in").fill("March 2019")
    page.keyboard.press("Enter")
    expect(page.locator(".timeline li[data-state]")).to_contain_text(["from 2019-03-10 14:30 until 2019-03-20"])
    expect(page.get_by_text("1 fact,")).to_be_visible()
    click(page, "Correct: cache runs_on Memcahced")
    page.get_by_role("dialog").get_by_label("Object").fill("Memcached")
    page.get_by_label("Until").fill("")
    click(page, "Save")
    expect(page.locator(".timeline li[data-state=holds]")).to_contain_text("Memcached")
    [fact] = client.kg_timeline("cache")["facts"]
    assert (fact["object"], fact["valid_from"][:16], fact["valid_to"]) == ("Memcached", "2019-03-10T14:30", None)


def test_without_a_folder_for_backups_health_says_so_and_a_run_shows_as_failed(page, shop_portal):
    shutil.rmtree(backups := shop_portal.cortex.home / "backups")
    backups.write_text("")
    expect(visit(page, "health").locator(".callout")).to_contain_text(
        f"No backup can be made or restored. Cannot use {backups}"
    )
    expect(page.locator(".tiles")).to_be_visible()
    click(visit(page, "nights"), "Run nightly now")
    expect(page.locator("#notice .bad")).to_contain_text(re.compile("The nightly run failed.*backup: Cannot use"))
    expect(page.locator(".cards > li .heading").first).to_contain_text("failed")


def test_a_backup_is_made_verified_and_restored_after_a_preview(page, client):
    click(visit(page, "backups"), "Back up now")
    page.get_by_label("Note").fill("all is well")
    page.keyboard.press("Enter")
    row = page.locator(".row", has_text="all is well")
    row.get_by_role("button", name="Verify").click()
    expect(page.locator("#notice")).to_contain_text("Nothing is damaged")

    client.add("A later thought.", wing="later")
    row.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("1 drawer will go.*A later thought"))
    assert client.list(wing="later")["total"] == 1
    click(page, "Roll back")
    expect(page.locator("#notice")).to_contain_text("Rolled back")
    assert client.list(wing="later")["total"] == 0
    visit(page, "history").get_by_role("button", name="Undo: Rolled back").click()
    expect(page.locator("#notice")).to_contain_text("Undid")
    assert client.list(wing="later")["total"] == 1


def test_the_charts_show_the_real_figures(page, client):
    total, weeks = client.status()["drawers"], len(client.report_list()["reports"])
    growth = visit(page, "health?days=365").locator("figure", has_text="by when they were written")
    growth.get_by_text("The figures").click()
    assert sum(map(int, growth.locator("tbody tr").last.locator("td").all_inner_texts())) == total
    top, height = (
        int(growth.locator(".scale span").first.inner_text()),
        growth.locator(".plot").bounding_box()["height"],
    )
    drawn = sum(piece.bounding_box()["height"] for piece in growth.locator(".plot div").last.locator("span").all())
    assert drawn / height == pytest.approx(total / top, abs=0.02)
    expect(page.locator("figure", has_text="Health by week").locator(".plot div")).to_have_count(weeks)
    click(page, "Run the checks")
    expect(page.locator(".row", has_text="keyword index")).to_contain_text(f"{total} drawers")


def test_after_a_repair_the_damage_is_no_longer_shown(browse, cortex):
    cortex.client.add("Keep me.", wing="w")
    cortex.stop()
    overwrite(cortex.home / "cortex.db", 0, b"\xff" * 8192)
    shutil.rmtree(cortex.home / "backups", ignore_errors=True)
    with Portal(cortex.start()) as portal:
        page = visit(browse(portal), "health")
        expect(page.get_by_role("alert")).to_contain_text("damaged")
        click(page, "Run the checks")
        click(page, "Repair")
        expect(page.locator(".tiles")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_a_damaged_store_is_restored_from_the_portal(browse, cortex):
    cortex.client.add("Keep me.", wing="w")
    cortex.client.backup()
    cortex.stop()
    overwrite(cortex.home / "cortex.db", 0, b"\xff" * 8192)
    with Portal(cortex.start()) as portal:
        page = browse(portal)
        page.get_by_role("link", name="Repair").click()
        click(page, "Run the checks")
        expect(page.locator(".row").first).to_contain_text("failed")
        visit(page, "backups").get_by_role("button", name="Restore").click()
        expect(page.get_by_role("dialog")).to_contain_text("1 drawer will come back")
        click(page, "Roll back")
        expect(page.locator("#notice")).to_contain_text("Rolled back")
        expect(visit(page, "search").get_by_text("Keep me.")).to_be_visible()
        expect(visit(page, "history").get_by_role("button", name="Undo: Rolled back")).to_have_count(0)


LOOK = """() => {
    const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
    const luminance = (...layers) => {
        layers.forEach((colour) => { context.fillStyle = colour; context.fillRect(0, 0, 1, 1); });
        const linear = (value) => ((value / 255 + 0.055) / 1.055) ** 2.4;
        const [red, green, blue] = [...context.getImageData(0, 0, 1, 1).data].map(linear);
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const behind = (one) => (one ? [...behind(one.parentElement), getComputedStyle(one).backgroundColor] : []);
    const contrast = (one) => luminance(getComputedStyle(one).color) / luminance(...behind(one));
    const all = [...document.querySelectorAll("body *")].filter((one) => one.checkVisibility());
    const texts = all.filter((one) => [...one.childNodes].some((node) => node.data?.trim()));
    const name = (one) => one.ariaLabel || one.labels?.[0]?.innerText || (one.matches("a, button") && one.innerText);
    return {
        is_dark: luminance(...behind(document.body)) < 0.2,
        overflow: document.documentElement.scrollWidth - innerWidth,
        faint: texts.filter((one) => Math.max(contrast(one), 1 / contrast(one)) < 4.5).map((one) => one.innerText),
        nameless: all.filter((one) => one.matches("a, button, input, select, textarea") && !name(one)).length,
    };
}"""


def test_each_page_is_legible_in_light_and_dark_and_fits_a_narrow_window(browse, shop_portal, client, lived_in):
    wide = client.memory_add("task", "W" * 300, content="x" * 500, status="y" * 200, tags=["z" * 200], wing="v" * 200)
    client.memory_link(wide["id"], client.kg_add("s" * 200, "p" * 200, "o" * 200, wing="v" * 200)["id"], "about")
    paths = [*lived_in[1].values(), f"drawer/{wide['id']}", f"graph/{wide['id']}", f"project?wing={'v' * 200}"]
    for width, scheme in ((320, "light"), (800, "dark"), (1400, "light")):
        page = browse(shop_portal, viewport={"width": width, "height": 700}, color_scheme=scheme)
        for path in paths:
            visit(page, path).evaluate(
                "document.querySelectorAll('details:has(table)').forEach((one) => one.open = true)"
            )
            expected = {"is_dark": scheme == "dark", "overflow": 0, "faint": [], "nameless": 0}
            assert page.evaluate(LOOK) == expected, (width, path)
    page.get_by_label("Theme").select_option("dark")
    page.reload()
    assert settled(page).evaluate(LOOK)["is_dark"]


def test_each_page_of_an_empty_palace_says_so(browse, cortex):
    with Portal(cortex) as portal:
        page = browse(portal)
        assert page.url.endswith("#/search")
        for name in page.locator("header nav a").all_inner_texts():
            expect(press(page, name).locator(".empty").first).to_be_visible()
            expect(page.locator("[aria-current=page]")).to_have_text(name)
