"""Promise: a typed memory is kept word for word under one id, and the one search finds it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd import CortexError
from cortexd.common import limits
from cortexd.common.masking import MASK
from support.harness import paragraphs, write
from support.in_process import LocalClient, content, history, pass_days, scratch_palace


def ids(result):
    return [entry["id"] for entry in result["results"]]


def section(label, body):
    return {"label": label, "body": body}


def test_every_field_comes_back_and_is_searched(client):
    added = client.memory_add(
        "decision",
        "Keep invoices in Postgres",
        content="Line one.\n\n    indented code",
        rationale="auditors want transactions",
        sections=[section("Owner", "platform")],
        status="accepted",
        tags=["DB"],
    )
    shown = client.memory_show(added["id"][:6])
    assert (shown["wing"], shown["tags"], shown["status"]) == ("api", ["db"], "accepted")
    assert shown["content"] == "Line one.\n\n    indented code"
    assert shown["sections"] == [section("Rationale", shown["rationale"]), section("Owner", "platform")]
    for word in ("invoices", "indented", "auditors", "platform", "db"):
        assert ids(client.search(word, kind="decision")) == ids(client.memory_query(word)) == [added["id"]]


@given(st.text(st.sampled_from("ab 鍵.\n"), min_size=1, max_size=60).filter(str.strip), st.integers(1, 80))
def test_content_of_any_length_is_kept_word_for_word(piece, repeats):
    text = f"x{piece * repeats}x"
    with scratch_palace() as (palace, _):
        client = LocalClient(palace)
        assert client.memory_show(client.diary_add(text)["id"])["content"] == text
        assert max(len(drawer["text"]) for drawer in client.list(limit=1000)["results"]) <= 700


def test_an_update_keeps_the_id_and_all_that_it_leaves_out(client):
    task = client.memory_add("task", "Move billing", content=paragraphs(40, "walrus"), tags=["a"])["id"]
    other = client.memory_add("component", "Billing")["id"]
    client.memory_link(other, task, "contains")
    client.pin(task)
    client.memory_update(task, sections=[section("Done when", "soon"), section("Risk", "low")])
    client.memory_update(
        task, content="Only narwhals now.", sections=[section("done WHEN", "green"), section("Risk", "")]
    )
    shown = client.memory_show(task)
    assert (shown["title"], shown["tags"], shown["status"], shown["pinned"]) == ("Move billing", ["a"], "open", True)
    assert (shown["sections"], shown["accesses"]) == ([section("Done when", "green")], 3)
    assert ids(client.memory_children(other)) == ids(client.search("narwhals")) == [task]
    assert ids(client.search("walrus")) == []


def test_an_update_that_changes_nothing_leaves_no_history(client, palace):
    task = client.memory_add("task", "Move billing")["id"]
    assert client.memory_update(task, status="open", title="Move billing")["operation"] is None
    assert len(history(palace)) == 1


def test_a_plain_note_is_a_memory_too(client):
    text = paragraphs(30).strip() + " " + "word " * 400 + "x" * 3000
    note = client.add(text)["id"]
    assert client.memory_show(note)["content"].startswith(text[:-3000])
    client.memory_update(note, kind="finding", title="All the parts")
    [listed] = client.memory_list(kind="finding")["results"]
    assert (listed["id"], listed["title"]) == (note, "All the parts")
    assert listed["content"].split()[:500] == text.split()[:500]


def test_any_passage_stands_for_its_whole_memory(client):
    long = client.memory_add("memory", "Parts", content=paragraphs(300))["id"]
    short = client.memory_add("memory", "A paragraph")["id"]
    assert set(ids(client.memory_query("paragraph described", limit=2))) == {long, short}
    passage = client.search("topic number 250")["results"][0]["id"]
    assert passage != long
    assert client.memory_show(passage)["id"] == long
    client.forget(passage)
    assert ids(client.list()) == [short]


def test_lists_and_queries_filter_and_leave_out_files_and_facts(client, project):
    client.mine(write(project / "a.md", "The billing guide."))
    client.kg_add("billing", "runs_on", "Postgres")
    done = client.memory_add("task", "Fix billing", status="Done", tags=["x", "y"])["id"]
    to_do = client.memory_add("task", "Test billing", tags=["x"])["id"]
    part = client.memory_add("component", "Billing", wing="other")["id"]
    for find in (client.memory_list, lambda **filters: client.memory_query("billing", **filters)):
        assert set(ids(find())) == {done, to_do, part}
        assert ids(find(status="done")) == ids(find(tags=["x", "y"])) == [done]
        assert ids(find(kind="component")) == ids(find(wing="other")) == [part]
        assert len(ids(find(limit=2))) == 2


def test_removing_hides_until_it_is_brought_back_and_hard_deletes(client):
    task = client.memory_add("task", "Move billing")["id"]
    client.memory_remove(task)
    assert client.memory_show(task)["stale"]
    assert ids(client.memory_list()) == ids(client.search("billing")) == []
    assert ids(client.memory_query("billing", stale=True)) == [task]
    client.memory_update(task, stale=False)
    assert ids(client.memory_list()) == [task]
    client.memory_remove(task, hard=True)
    assert ids(client.memory_list(stale=True)) == []


def test_freshness_falls_from_the_last_access(palace, client, clock):
    task = client.memory_add("task", "Move billing")["id"]
    pass_days(palace, clock, 100)
    client.context("billing")
    assert client.memory_list()["results"][0]["freshness"] == pytest.approx(0.3679)
    client.memory_show(task)
    assert client.memory_list()["results"][0]["freshness"] == 1


def test_decay_marks_what_was_not_used_and_an_access_revives_it(palace, client, clock, project):
    client.mine(write(project / "a.md", "A file does not decay by hand."))
    unused, also_unused, shown, edited, pinned = (client.memory_add("task", f"Task {n}")["id"] for n in range(5))
    client.pin(pinned)
    pass_days(palace, clock, 100)
    client.memory_show(shown)
    client.memory_update(edited, status="doing")
    pass_days(palace, clock, 81)
    assert client.memory_decay(dry_run=True)["operation"] is None
    decayed = client.memory_decay()
    assert [node["id"] for node in decayed["memories"]] == [unused, also_unused]
    assert "revived" in client.memory_show(unused)["notices"][0]
    assert set(ids(client.memory_list())) == {unused, shown, edited, pinned}
    client.undo(decayed["operation"])
    assert client.memory_list()["total"] == 5
    assert {node["id"] for node in client.memory_decay(days=0)["memories"]} == {also_unused, shown, edited}


def test_secrets_are_masked_in_every_field(client, palace):
    key = "ghp_" + "a1B2" * 9
    sections = [section("Password", "hunter2!x"), section("Aside", "a <private>whisper</private> b")]
    added = client.memory_add("memory", f"Use {key}", content=key, rationale=key, sections=sections)
    fact = client.kg_add("database", "password", "hunter2!x")
    client.memory_extract(f"Always use the token {key} for the API. <private>Always use whisper.py</private>")
    assert (added["notices"], fact["facts"][0]["object"]) == (["Masked 4 secrets."], MASK)
    assert not [word for word in (key, "hunter2", "whisper") if word in str(content(palace))]


def test_the_same_convention_by_hand_strengthens_and_a_contrary_one_offers_the_link(client):
    first = client.memory_add("convention", "Always use npm")["id"]
    assert client.memory_add("convention", "Always use npm")["id"] == first
    assert client.memory_add("convention", "Always use npm", wing="other")["id"] != first
    second = client.memory_add("convention", "Use pnpm instead of npm")
    assert f"cortex memory link {second['id']} {first} --type supersedes" in second["notices"][0]
    assert [(c["mentions"], c["category"]) for c in client.kg_conventions()["results"]] == [
        (2, "tooling"),
        (1, "tooling"),
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c, _: c.memory_add("note", "x"), "'task', 'decision', 'convention', 'finding'"),
        (lambda c, _: c.memory_add("task", " \n"), "empty"),
        (lambda c, _: c.memory_add("task", "<private>x</private>", wing="new"), "empty"),
        (lambda c, _: c.memory_add("task", "x" * (limits.MAX_TITLE_CHARS + 1)), "limit is 500"),
        (lambda c, _: c.memory_add("task", "x", content="y" * limits.MAX_TEXT_CHARS, cwd="/"), "Split it"),
        (lambda c, _: c.memory_add("task", "x", category="naming"), "Only a convention"),
        (lambda c, _: c.memory_add("task", "x", sections=[section(" ", "y")]), "sections.label: it is empty"),
        (lambda c, _: c.memory_add("task", "x", files=["missing.py"]), "missing.py is no file"),
        (lambda c, _: c.diary_add(" ", cwd="/"), "empty"),
        (lambda c, _: c.memory_extract("\n"), "empty"),
        (lambda c, known: c.memory_update(known), "Say what to change"),
        (lambda c, known: c.memory_update(known, title="", status="done"), "empty"),
        (lambda c, known: c.memory_link(known, "ffff", "about"), "No drawer has the id 'ffff'"),
        (lambda c, known: c.memory_link(known, known[:8], "about"), "two different"),
        (lambda c, known: c.memory_link(known, known, "likes"), "'depends_on', 'contains', 'implements'"),
        (lambda c, known: c.memory_unlink(known, known), "No link"),
        (lambda c, _: c.memory_update(c.kg_timeline()["facts"][0]["id"], title="x"), "kg invalidate"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_half_written(client, palace, call, message):
    known = client.memory_add("task", "Known")["id"]
    client.kg_add("a", "b", "c")
    before = content(palace), history(palace)
    with pytest.raises(CortexError, match=message):
        call(client, known)
    assert (content(palace), history(palace)) == before


@pytest.mark.parametrize(("stored", "asked"), [("ops", "#ops"), ("#ops", "ops"), ("#ops", "#Ops")])
def test_a_tag_is_the_same_with_and_without_its_sign(client, stored, asked):
    client.add("Restart the workers.", tags=[stored]), client.add("Restart the printer.", tags=["office"])
    found = (client.memory_list(tags=[asked]), client.list(tags=[asked]), client.search("restart", tags=[asked]))
    assert [len(one["results"]) for one in found] == [1, 1, 1]


@pytest.mark.parametrize("length", [30, 900])
def test_a_long_memory_is_one_hit_and_crowds_out_no_other(client, length):
    client.memory_add("finding", "Walruses", content=paragraphs(length, "walruses"))
    other = client.add("Seals are smaller than walruses, and they live in warmer water as well.")["id"]
    hits = client.search("walruses")["results"]
    assert (len(hits), other in [hit["id"] for hit in hits]) == (2, True)
    assert len(client.search("walruses", fold=False)["results"]) > 5
