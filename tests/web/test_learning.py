"""Promise: in a real browser, what agents learned and were told can be read, decided on, stopped and taken back."""

import re

import pytest
from playwright.sync_api import expect

from support.agent import Conversation
from support.portal import click, press, settled, visit

LINTER = "Always run the linter before you commit"


@pytest.fixture
def page(browse, shop_portal):
    return browse(shop_portal)


@pytest.fixture
def client(shop_portal):
    return shop_portal.cortex.client


def waiting(client):
    return [item["text"] for item in client.review(limit=100)["results"]]


def test_it_opens_on_the_review_list_whose_items_are_decided_by_keyboard(page, client):
    def key(name, then):
        page.keyboard.press(name)
        expect(page.locator("#notice")).to_contain_text(then)
        settled(page)

    before = waiting(client)
    assert page.url.endswith("#/review")
    expect(page.locator(".item")).to_have_count(min(len(before), 10))
    page.keyboard.press("j")
    key("a", "Accepted “")
    expect(page.locator(".item").first).to_be_focused()
    key("d", "Dismissed “")
    assert waiting(client) == before[2:]
    key("u", "Undid: Dismissed “")
    assert waiting(client) == before[1:]

    page.locator(".item", has_text="git push --force").focus()
    page.keyboard.press("g")
    expect(page.get_by_label("The command")).to_have_value("git push --force")
    key("Enter", "may not run")
    assert [guard["command"] for guard in client.guard_list(wing="atlas")["results"]] == ["git push --force"]
    page.keyboard.press("r")
    page.get_by_label("The rule").fill("Add a commit, and never force a push.")
    page.get_by_label("all my projects").check()
    key("Control+Enter", "in all projects")
    assert "never force a push" in client.project("shop")["briefing"]["text"]


def test_evidence_leads_to_its_turn_in_a_conversation_where_any_line_can_be_stopped(page, client):
    item = page.locator(".item", has_text=LINTER)
    expect(item.locator(".turn .stored")).to_contain_text([LINTER, "Remember to", "and then push"])
    item.locator(".turn a").last.click()
    expect(page.locator(".turn[aria-current]")).to_contain_text("and then push")
    expect(page.locator(".turn[aria-current]")).to_be_focused()
    expect(page.locator("section", has_text="Learned from it")).to_contain_text(re.compile(f"{LINTER}.* said again"))
    told = page.locator(".turn").first
    expect(told).to_contain_text("Told: the briefing")
    told.locator(".row", has_text="docker compose").get_by_role("button").click()
    expect(told.locator(".row", has_text="docker compose").get_by_text("stopped")).to_be_focused()
    assert "docker" not in client.project("atlas")["briefing"]["text"]
    page.get_by_role("link", name="Told:").click()
    expect(page.locator(".turn")).to_have_count(1)


def test_a_projects_page_shows_what_an_agent_gets_and_stops_it(page, client, shop_portal, lived_in):
    def agent():
        return Conversation(shop_portal.cortex, lived_in[0] / "atlas", has_transcript=False)

    def event(name, **fields):
        return client.hook(agent().event(name, **fields))

    def part(title):
        return page.locator("section", has=page.get_by_role("heading", name=title))

    press(press(page, "Project"), "atlas")
    shown, told = page.locator(".briefing .line").all_text_contents(), client.project("atlas")["rules"][0]["told"]
    assert "\n".join(shown) == event("SessionStart", source="startup")["text"]
    expect(part("The briefing")).to_contain_text(f"{client.project('atlas')['briefing']['tokens']} tokens")

    click(page, "Add a guard")
    page.get_by_label("The command").fill("rm -rf tiles")
    page.get_by_label("The reason").fill("They take a day to render.")
    click(page, "Deny it")
    expect(part("Guards")).to_contain_text("never fired")
    assert event("PreToolUse", tool_name="Bash", tool_input={"command": "rm -rf tiles"})["deny"]
    press(page, "Project")
    expect(part("Guards")).to_contain_text("fired 1 time")
    expect(part("Rules").locator(".row").first).to_contain_text(f"told {told + 1} times")

    page.locator(".briefing > div", has_text=LINTER).get_by_role("button").click()
    expect(part("Rules").locator(".row", has_text=LINTER)).to_contain_text("stopped")
    part("Pitfalls").get_by_role("button", name="Stop").click()
    expect(part("Pitfalls")).to_contain_text("stopped")
    part("Guards").get_by_role("button", name="Stop").click()
    expect(part("Guards").locator(".row")).to_have_count(0)
    assert not re.search("linter|docker", event("SessionStart", source="startup")["text"])
    part("Rules").get_by_role("button", name="Tell it again").click()
    expect(page.locator(".briefing")).to_contain_text(LINTER)

    expect(visit(page, "project?wing=shop").get_by_role("link", name="I told you to use pnpm!")).to_be_visible()
    click(visit(page, "project?wing=atlas"), "src/tiles.ts")
    expect(part("What is known of a file")).to_contain_text("Cache rendered tiles for a day")
    page.reload()
    expect(part("What is known of a file")).to_contain_text("Cache rendered tiles for a day")


def test_the_chart_draws_the_repeats_and_marks_each_rule_in_its_week(page, client):
    repeats, chart = client.project("atlas")["repeats"], visit(page, "project?wing=atlas").locator("figure")
    chart.get_by_text("The figures").click()
    rows = [row.locator("td").all_inner_texts() for row in chart.locator("details[open] tbody tr").all()]
    assert rows == [
        [str(week[name]) for name in ("failures", "corrections", "conversations")] for week in repeats["weeks"]
    ]
    assert [sum(int(row[at]) for row in rows) for at in (0, 1)] == [3, 2]
    for mark in chart.locator(".plot .mark").all():
        day = mark.get_attribute("title")[:10]
        week = chart.locator(".plot > div").nth(sum(one["start"] <= day for one in repeats["weeks"]) - 1).bounding_box()
        assert week["x"] <= mark.bounding_box()["x"] <= week["x"] + week["width"]
    assert chart.locator(".plot .mark").count() == len({start["date"] for start in repeats["starts"]}) > 2


def test_the_reports_of_earlier_weeks_are_there(page, client):
    weeks = [report["week"] for report in client.report_list()["reports"]]
    press(page, "Weekly reports")
    expect(page.locator("main")).to_contain_text(re.compile(f"Week {weeks[0]}.*use pnpm, not npm"))
    press(page, "Earlier")
    expect(page.get_by_role("heading", name=f"Week {weeks[1]}")).to_be_visible()
    page.get_by_label("week").select_option(weeks[-1])
    expect(page.get_by_role("heading", name=f"Week {weeks[-1]}")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("pnpm")


def test_the_chosen_project_holds_and_the_list_is_current(page, client):
    picker = page.get_by_label("Project", exact=True).and_(page.locator("select"))
    picker.select_option("atlas")
    expect(page.locator(".item", has_text="pnpm")).to_have_count(0)
    expect(press(page, "Memories").locator("main")).not_to_contain_text("Redis")
    press(page, "New memory").get_by_label("Title").fill("Elsewhere")
    page.locator("[name=wing]").fill("blog")
    click(page, "Save")
    expect(picker.locator("option")).to_contain_text(["atlas", "blog", "shop"])
    page.reload()
    expect(press(page, "Project").get_by_role("heading", level=1)).to_have_text("atlas")
    client.wing_rename("atlas", "maps")
    expect(press(page, "Search").locator("main")).to_contain_text("the newest first")
    expect(picker).to_have_value("")


def test_no_page_names_anything_by_a_bare_id(page, client, lived_in):
    client.forget(client.add("Forgotten by mistake.", wing="shop")["id"])
    for path in lived_in[1].values():
        visit(page, path).evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
        names = page.locator("h1, h2, main a, .row > .grow > p:first-child, .caution").all_inner_texts()
        assert [name for name in names if re.search(r"\b[0-9a-f]{12}\b|[0-9a-f]{32}(?!\.jsonl)", name)] == [], path
    visit(page, "history").get_by_label("Search the history").fill("mistake drawer")
    page.keyboard.press("Enter")
    expect(page.locator(".row")).to_have_count(1)
    page.get_by_role("button", name="Undo: Forgot the memory “Forgotten by mistake.”").click()
    expect(page.locator("#notice")).to_contain_text("Undid: Forgot the memory “Forgotten by mistake.”")
