"""Promise: history says in words what changed, can be searched, and offers an undo only where there is one."""

import re

from support.harness import paragraphs, write


def described(client, **options):
    return [one["description"] for one in client.history(**options)["operations"]]


def test_a_forgotten_note_is_found_by_any_of_its_words_until_it_is_purged(client):
    note = client.add(f"Die Größe des Lagers.\n\n{paragraphs(3)}\n\nThe key is under the flowerpot.")["id"]
    task = client.memory_add("task", "Water the plants")["id"]
    client.memory_link(task, note, "about")
    client.memory_update(task, status="done", tags=["home"])
    forgetting = client.forget(note)["operation"]
    for number in range(10):
        client.pin(client.add(f"Other note {number}.")["id"])

    assert not re.search(r"[0-9a-f]{12}", " ".join(described(client, limit=100)))
    assert described(client, query="water UPDATED") == ["Updated the task “Water the plants”: status, tags"]
    assert described(client, query="linked")[0].startswith("Linked: “Water the plants” about “Die Größe des Lagers.")
    for query in ("forgot flowerpot", "GRÖSSE forgot"):
        found = client.history(query=query)
        assert ([one["id"] for one in found["operations"]], found["total"]) == ([forgetting], 1)
    assert client.history(query="100%_' OR 1")["total"] == 0

    client.forget(note, purge=True)
    assert (client.history(query="flowerpot")["total"], "Lager" in str(client.history(limit=100))) == (0, False)
    assert described(client, query="linked") == ["Linked: “Water the plants” about something that is gone"]


def test_an_id_in_a_command_or_a_path_is_left_alone(client):
    note = client.add("A note.")["id"]
    texts = [f"Run `cortex get {note}`.", f"Run: cortex get {note}", f"/tmp/{note}/a {note}.md", "0123456789ab"]
    assert client.in_words([*texts, f"Pinned {note}."])["texts"] == [*texts, "Pinned “A note.”."]


def test_undo_is_offered_just_where_it_works(client, palace):
    def offers():
        return [(one["kind"], one["can_undo"]) for one in client.history()["operations"]]

    client.forget(client.add("A secret.")["id"], purge=True)
    client.undo(client.add("A slip.")["operation"])
    assert offers() == [("undo", True), ("add", False), ("purge", False), ("add", False)]
    backup = client.backup()["id"]
    client.add("Later.")
    way_back = client.rollback(backup)["backup"]
    assert offers()[0] == ("rollback", True)
    palace.backups.remove(way_back)
    assert offers()[0] == ("rollback", False)


def test_a_preview_names_exactly_what_would_be_forgotten(client, notes):
    note = client.add(paragraphs(30))["ids"]
    client.memory_add("decision", "Keep it long", content=paragraphs(30))
    passages = client.list(kind="decision", limit=100)["results"]
    client.mine(write(notes / "a.md", "A page."))

    def preview(item_id):
        return client.forget(item_id, dry_run=True)["summary"]

    assert preview(passages[-1]["id"]) == f"Would forget the decision “Keep it long” ({len(passages)} drawers)"
    assert re.fullmatch(rf"Would forget the memory “.+” \({len(note)} drawers\)", preview(note[0]))
    assert re.fullmatch(r"Would forget the passage “.+” of the note “.+” \(1 drawer\)", preview(note[1]))
    page = client.list(kind="document")["results"][0]["id"]
    assert preview(page) == f"Would forget the passage “A page.” of {notes / 'a.md'} (1 drawer)"
