"""Promise: in a real browser, memories are found, written, linked and paged through, and stored text stays text."""

import re
from typing import get_args
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from cortexd import wire
from support.harness import ROOT, paragraphs, write
from support.portal import click, press, settled, visit
from support.transcripts import claude, lines


def test_search_marks_its_matches_and_says_why_each_ranked(page, shared):
    client = shared.client
    client.memory_add("decision", "🎉 Deploys 🎉 wait", content="𠮷 We deployed ABC-123 twice.", wing="marks")
    client.add("The kitten went to the veterinarian.", wing="marks")
    visit(page, "search").get_by_label("Project").select_option("marks")
    settled(page).get_by_label("Search the palace").fill("when did we deploy ABC-123?")
    page.keyboard.press("Enter")
    first = page.locator(".cards > li").first
    expect(first.locator("mark")).to_have_text(["Deploys", "deployed", "ABC-123"])
    expect(page.get_by_label("Search the palace")).to_be_focused()

    first.get_by_text("Why it ranked").click()
    shares = [float(text.replace("−", "-")) for text in first.locator("td.figure").all_inner_texts()]
    assert sum(shares) == pytest.approx(int(first.locator(".score").inner_text()[:-1]), abs=1.2)
    expect(first.get_by_role("row", name="exact")).to_contain_text("identifier")

    page.reload()
    expect(first.locator("mark")).to_have_count(3)
    page.go_back()
    expect(page.get_by_text("2 drawers, the newest first")).to_be_visible()
    expect(page.get_by_label("Search the palace")).to_have_value("")


def test_long_lists_come_a_page_at_a_time(page, shared, notes):
    shared.client.mine(write(notes / "long.md", paragraphs(60)).parent, wing="paged")
    cards, seen = page.locator(".cards .stored"), []
    visit(page, "search?wing=paged")
    for number in (1, 2, 3):
        expect(page.get_by_text(f"Page {number} of 3")).to_be_visible()
        seen += cards.all_inner_texts()
        if number < 3:
            page.get_by_role("link", name="Next").click()
    assert sorted(seen) == shared.texts(wing="paged")

    first = visit(page, "search?wing=paged&q=topic").locator(".cards .stored").all_inner_texts()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Results 11 to 20")).to_be_visible()
    assert len({*first, *cards.all_inner_texts()}) == 20
    page.locator(".cards h2 a").first.click()
    expect(page.locator(".chosen")).to_contain_text("topic number")


def type_on(page, text):
    for number, piece in enumerate(text.split("\t")):
        if number:
            page.keyboard.press("Tab")
        page.keyboard.type(piece)


def test_a_memory_is_written_edited_and_deleted_by_keyboard_alone(page, shared):
    keyboard = page.keyboard
    for name in ("Memories", "New memory"):
        press(page, name)
    expect(page.get_by_label("Title")).to_be_focused()
    type_on(page, "Keep / in paths\tFirst line\nsecond line\tIt is portable.\t")
    keyboard.press("Enter")
    type_on(page, "Since\tMonday\t\t\tdec\tagreed\tio, paths")
    keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Keep / in paths")
    [made] = shared.client.memory_list(tags=["paths"])["results"]
    expected = {"kind": "decision", "content": "First line\nsecond line", "rationale": "It is portable."}
    assert made.items() >= {**expected, "status": "agreed", "tags": ["io", "paths"], "wing": "api"}.items()

    press(page, "Edit")
    type_on(page, " always")
    press(page, "Remove section")
    type_on(page, "\t\t")
    keyboard.press("Backspace")
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text("Keep / in paths always")
    assert shared.client.memory_show(made["id"]).items() >= {"sections": made["sections"][:1], "status": None}.items()

    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("Delete the decision “Keep / in paths always” (1 drawer)?")
    keyboard.press("Escape")
    expect(page.get_by_role("button", name="Delete", disabled=False)).to_be_focused()
    keyboard.press("Enter")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    press(page, "Delete")
    expect(page.locator("#notice")).to_contain_text("Forgot")
    assert shared.client.memory_list(tags=["paths"])["total"] == 0
    press(page, "Undo")
    expect(page.get_by_role("link", name="Keep / in paths always")).to_be_visible()
    keyboard.press("/")
    expect(page.get_by_label("Search the palace")).to_be_focused()


def test_an_edit_changes_only_what_was_edited_and_nothing_typed_is_lost(page, shared):
    client = shared.client
    note = client.add("\n  A note with no title.", wing="edits", tags=["a,b"])["id"]
    client.memory_update(note, metadata={"id": 2**70})
    visit(page, f"edit/{note}").get_by_label("Content").fill("Mine.")
    page.get_by_label("Metadata").fill("{oops")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("not JSON")

    visit(visit(page, "history"), f"edit/{note}")
    expect(page.get_by_label("Content")).to_have_value("Mine.")
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.evaluate("location.reload()")
    expect(page.get_by_label("Content")).to_have_value("Mine.")
    assert asked == ["beforeunload"]

    page.get_by_label("Metadata").fill(f'{{"id": {2**70 + 1}}}')
    client.memory_update(note, content="An agent's.", status="checked")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("An agent's.")
    page.get_by_role("button", name="Cancel").click()
    assert client.memory_show(note)["content"] == "An agent's."
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Replace it with mine").click()
    expect(page.locator("pre")).to_contain_text(str(2**70 + 1))
    expected = {"content": "Mine.", "titled": False, "status": "checked", "tags": ["a,b"]}
    assert client.memory_show(note).items() >= expected.items()


def test_sections_are_saved_as_they_were_typed(page, shared):
    sections = [{"label": label, "body": "Old."} for label in ("first", "Rationale", "Last")]
    memory = shared.client.memory_add("decision", "Sections", sections=sections, wing="edits")["id"]
    labels = visit(page, f"edit/{memory}").get_by_label("Section label")
    labels.first.fill("Context")
    labels.last.fill("LAST")
    page.get_by_label("Rationale").fill("    indented\nand not")
    page.get_by_label("Section text").last.fill("")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("“LAST” has no text")
    page.get_by_label("Section text").last.fill("New.")
    click(page, "Save")
    expect(page.locator("#notice")).to_contain_text("Updated the decision “Sections”: sections")
    saved = [tuple(section.values()) for section in shared.client.memory_show(memory)["sections"]]
    assert saved == [("Context", "Old."), ("Rationale", "    indented\nand not"), ("LAST", "New.")]


def test_the_picker_shows_each_memory_once_with_its_project_and_its_own_first(page, shared):
    client = shared.client
    own, _ = (client.memory_add("decision", "Use walruses", wing=wing)["id"] for wing in ("north", "south"))
    client.memory_add("finding", "All about walruses", content=paragraphs(30, "walruses"), wing="south")
    task = client.memory_add("task", "Feed them", wing="north", tags=["zoo", "daily"])["id"]
    click(visit(page, f"drawer/{task}"), "Add a link")
    page.get_by_label("Find the other end").fill("use walruses")
    page.keyboard.press("Enter")
    choices = page.locator(".choices label")
    expect(choices.first).to_contain_text(re.compile("Use walruses.*north"))
    expect(choices.filter(has_text="All about walruses")).to_have_count(1)
    click(page, "Link")
    expect(page.locator(".row")).to_contain_text("Use walruses")

    client.memory_link(client.memory_add("decision", "Use seals", wing="north")["id"], own, "supersedes")
    client.memory_update(task, status="done")
    expect(visit(page, f"drawer/{task}").locator(".row")).to_contain_text("superseded")
    expect(visit(page, f"drawer/{own}").locator(".caution")).to_have_text("superseded by Use seals")
    expect(page.locator(".row", has_text="Feed them")).to_contain_text("done")
    expect(visit(page, f"graph/{task}").locator(".node", has_text="Use walruses")).to_contain_text(
        re.compile("superseded.*north")
    )
    visit(page, "memories").get_by_label("Tags").fill("#zoo #daily")
    page.keyboard.press("Enter")
    expect(page.locator(".cards > li")).to_contain_text(["Feed them"])
    expect(page.get_by_text("1 memory,")).to_be_visible()


def test_a_double_click_acts_once(page, shared):
    visit(page, "edit?wing=twice").get_by_label("Title").fill("Once")
    page.evaluate(
        "() => { const form = document.querySelector('.editor'); form.requestSubmit(); form.requestSubmit(); }"
    )
    expect(page.locator("#notice")).to_contain_text("Added")
    page.get_by_role("button", name="Undo").dispatch_event("click", {"detail": 2})
    page.get_by_role("button", name="Pin").click()
    expect(page.locator("#notice")).to_contain_text("Pinned")
    assert shared.texts(wing="twice") == ["Once"]


def test_a_link_is_made_followed_and_removed(page, shared):
    client = shared.client
    task, part = (
        client.memory_add(*pair, wing="links")["id"] for pair in [("task", "Oil it"), ("component", "Gearbox")]
    )
    visit(page, f"drawer/{task}").get_by_role("button", name="Add a link").click()
    page.get_by_role("button", name="Link", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("Find a memory first")
    page.get_by_label("This one").select_option("depends_on")
    page.get_by_label("Find the other end").fill("gearbox")
    page.keyboard.press("Enter")
    page.get_by_role("radio", name="Gearbox").check()
    page.get_by_role("button", name="Link", exact=True).click()
    page.get_by_role("link", name="Gearbox").click()
    expect(page.locator(".row")).to_contain_text("needed by")
    assert [(link["type"], link["to_id"]) for link in client.memory_show(task)["links"]] == [("depends_on", part)]
    page.get_by_role("button", name="Remove the link to Oil it").click()
    expect(page.locator(".row")).to_have_count(0)
    for button, chip in (("Mark stale", "stale"), ("Pin", "pinned")):
        page.get_by_role("button", name=button).click()
        expect(page.locator(".chip", has_text=chip)).to_be_visible()
    expect(page.get_by_role("button", name="Unpin")).to_be_focused()


def test_the_graph_shows_a_neighbourhood_and_survives_cycles(page, shared):
    client = shared.client
    hub, *spokes = (client.memory_add("component", f"Cog {number}", wing="cogs")["id"] for number in range(46))
    for spoke in spokes:
        client.memory_link(hub, spoke, "contains")
    client.memory_link(spokes[0], spokes[1], "depends_on")
    client.memory_link(spokes[1], spokes[0], "depends_on")
    visit(page, f"graph/{hub}")
    expect(page.locator(".node")).to_have_count(40)
    expect(page.locator(".tree g path")).to_have_count(41)
    expect(page.get_by_text("These are the nearest 40")).to_be_visible()
    page.get_by_label("depth").select_option("1")
    settled(page).locator(".node[title='Cog 1']").click()
    expect(page.locator(".node")).to_have_count(3)
    visit(page, f"drawer/{hub}").get_by_role("button", name="Show more").click()
    expect(page.locator(".row")).to_have_count(45)


@pytest.mark.parametrize(
    ("module", "table", "names"),
    [
        ("format.js", "MEMORY_KINDS", wire.MemoryKind),
        ("format.js", "LAYERS", wire.Layer),
        ("parts/links.js", "BACKWARDS", wire.LinkType),
        ("parts/memory_form.js", "CATEGORIES", wire.Category),
        ("pages/patterns.js", "STATES", wire.PatternState),
    ],
)
def test_the_portal_knows_each_choice_that_the_daemon_has(module, table, names):
    listed = re.search(rf"const {table} = (.*?);", (ROOT / "cortexd/web/portal" / module).read_text(), re.DOTALL)[1]
    assert set(re.findall(r"(\w+):", listed) or re.findall(r"\w+", listed)) == set(get_args(names))


MARKUP = """<img src=x onerror="window.ran=1"><script>window.ran=1</script>'"`&amp;</textarea><a href=//x.test>"""


def test_stored_text_stays_text_on_every_page(page, shared, notes):
    client = shared.client
    fields = {"content": MARKUP, "status": MARKUP, "tags": [MARKUP], "room": MARKUP, "metadata": {MARKUP: MARKUP}}
    memory = client.memory_add("task", MARKUP, wing=MARKUP, sections=[{"label": MARKUP, "body": MARKUP}], **fields)[
        "id"
    ]
    fact = client.kg_add(MARKUP, MARKUP, f"javascript:window.ran=1 {MARKUP}", wing=MARKUP)["id"]
    client.memory_link(memory, fact, "about")
    client.evolve(f"ValueError: {MARKUP}", fix=MARKUP, cause=MARKUP, command=MARKUP, wing=MARKUP)
    client.mine(write(notes / "<img src=x onerror=alert(1)>.txt", f"A page with {MARKUP}").parent, wing=MARKUP)
    client.backup(note=MARKUP)
    client.guard_add("ls", MARKUP, wing=MARKUP)
    said = [claude("user", f"Always write {MARKUP}", 0, sessionId=(talk := "markup"))]
    client.mine(write(notes.parent / "talk.jsonl", lines(*said)), wing=MARKUP)
    passage = client.list(source=notes)["results"][0]["id"]
    page.reload()
    paths = [
        "search",
        "search?q=img src onerror",
        "memories",
        "facts",
        "patterns?state=tracked",
        "review?all=1",
        f"project?{urlencode({'wing': MARKUP})}",
        f"conversation?id={talk}",
        "history",
        "backups",
    ]
    for path in [*paths, "health", *(f"{name}/{memory}" for name in ("drawer", "edit", "graph")), f"drawer/{passage}"]:
        main = visit(settled(page), path).locator("main")
        assert MARKUP[:40] in main.text_content(), path
        assert main.locator("img, script, a:not([href^='#/'])").count() == 0, path
    expect(visit(page, f"edit/{memory}").get_by_label("Content")).to_have_value(MARKUP)
    assert page.evaluate("window.ran") is None


def test_a_wrong_address_gets_a_page_and_no_script_error(page):
    paths = """drawer/zzz drawer edit/zzz graph/zzz constructor memories?kind=x&page=-3 search?page=99&q=a
        patterns?state=x review?page=9 reports?week=x project?wing=x conversation conversation?id=x&turn=y
        facts?during=never health?days=-1 facts?entity=%00&page=1e99 nights?page=7 backups?page=7"""
    for path in paths.split():
        settled(visit(page, path))
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.locator("main")).not_to_contain_text(re.compile("undefined|NaN|null|TypeError|not a function"))
