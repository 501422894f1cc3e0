"""Promise: slimming keeps every rule in L1, loses no line, and can be taken back around the user's edits."""

import codecs
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd import CortexError
from cortexd.common.text_file import TextFile, lines_of
from cortexd.history.file_edits import FileEdit
from cortexd.identity import slimming
from cortexd.identity.instructions.moves import moves_in
from support import instruction_files
from support.harness import files_under, write
from support.instruction_files import BLOATED, FIXES, RULES
from support.sentences import DEVELOPMENT_SET


@pytest.fixture
def bloated(project):
    return write(project / "CLAUDE.md", BLOATED)


def test_identity_lists_what_agents_load_each_once(client, project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    memory = home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(project)) / "memory/MEMORY.md"
    loaded = {
        home / ".claude/CLAUDE.md": "See @~/me.md.",
        home / "me.md": "Me.",
        home / ".codex/AGENTS.md": "Codex.",
        tmp_path / "CLAUDE.md": "Above.",
        project / "CLAUDE.md": "@1.md @gone.md `@span.md` me@mail.md\n```\n@fence.md\n```\n",
        **{project / f"{hop}.md": f"@{hop + 1}.md @CLAUDE.md" for hop in range(1, 5)},
        project / ".claude/rules/deep/all.md": "All.",
        memory: "Line.\n" * 300,
    }
    others = {
        project / name: "No." for name in ("5.md", "span.md", "mail.md", "fence.md", "src/CLAUDE.md", "../AGENTS.md")
    }
    for path, text in (loaded | others | {project / ".claude/rules/some.md": "---\npaths: [a]\n---\n"}).items():
        write(path, text)
    (project / "AGENTS.md").symlink_to("CLAUDE.md")
    os.mkfifo(project / "CLAUDE.local.md")
    identity = client.identity()
    assert sorted(file["path"] for file in identity["files"]) == sorted(map(str, loaded))
    assert (identity["lines"], identity["budget"], identity["over_budget"]) == (213, 750, False)


@pytest.mark.parametrize(
    "content",
    [BLOATED.encode(), codecs.BOM_UTF8 + BLOATED.replace("\n", "\r\n").encode(), BLOATED.encode("utf-16")],
    ids=["plain", "windows", "utf-16"],
)
def test_rules_stay_the_rest_moves_to_its_layer_and_undo_restores_every_byte(client, project, stored, content):
    path = write(project / "CLAUDE.md", content)
    proposal = client.identity_slim()
    assert (path.read_bytes(), stored()) == (content, [])
    done = client.identity_slim(apply=True, plan=proposal["plan"])
    left = TextFile.read(path).text
    assert [rule for rule in RULES if rule not in left] == []
    assert "| Route | Does |" in left
    assert {move["heading"].rpartition(" > ")[2][:8]: move["layer"] for move in done["moves"]} == {
        **dict.fromkeys(["Known so", "sqlite3.", "Others"], "evolution"),
        **dict.fromkeys(["Orders", "Webhooks", "Tables"], "knowledge"),
        **dict.fromkeys(["2026-03-", "2026-05-"], "recall"),
    }
    assert [line for line in BLOATED.split("\n") if line not in left + "".join(stored())] == []
    assert {error: client.fix(error)["matches"][0]["fix"] for error in FIXES} == FIXES
    assert {pattern["error"] for pattern in client.evolve_review()["patterns"]} == set(FIXES)
    assert done["tokens_after"] == proposal["tokens_after"] == client.identity()["tokens"] < done["tokens_before"]
    assert client.identity_slim(apply=True)["operation"] is None
    undone = client.undo()
    assert (path.read_bytes(), stored()) == (content, [])
    client.undo(undone["operation"])
    assert TextFile.read(path).text == left


def test_undo_and_rollback_put_the_text_back_around_hand_edits(client, bloated):
    def by_hand(text):
        return "A new top.\n\n" + text.replace(RULES[4], "Use v3.")

    for way_back in (client.undo, client.rollback):
        bloated.write_text(BLOATED)
        operation = client.identity_slim(apply=True)["operation"]
        bloated.write_text(by_hand(bloated.read_text()))
        way_back(operation)
        assert bloated.read_text() == by_hand(BLOATED)


def test_undo_adds_no_second_copy_to_a_file_that_git_has_restored(client, bloated):
    client.identity_slim(apply=True)
    bloated.write_text(BLOATED)
    client.undo()
    assert bloated.read_text() == BLOATED


def test_a_file_that_changed_since_the_proposal_or_cannot_be_written_stays(client, bloated, stored):
    plan = client.identity_slim()["plan"]
    bloated.write_text(edited := f"{BLOATED}\n\nMore.")
    with pytest.raises(CortexError, match="changed since"):
        client.identity_slim(apply=True, plan=plan)
    bloated.chmod(0o444)
    with pytest.raises(CortexError, match="read-only"):
        client.identity_slim(apply=True)
    assert (bloated.read_text(), stored()) == (edited, [])


def test_an_edit_in_mid_apply_takes_all_of_it_back(client, project, bloated, stored, monkeypatch):
    second = write(project / "docs" / "team.md", BLOATED)
    backup = slimming.backup_service.before_bulk_work
    monkeypatch.setattr(
        slimming.backup_service, "before_bulk_work", lambda *a: (second.write_text(f"{BLOATED}\nNew."), backup(*a))
    )
    with pytest.raises(CortexError, match="edited just now"):
        client.identity_slim(apply=True)
    assert (bloated.read_text(), stored()) == (BLOATED, [])
    assert second.read_text() == f"{BLOATED}\nNew."


@pytest.mark.parametrize("passage", [0, -1])
def test_a_purged_section_is_not_kept_for_undo(client, palace, project, passage):
    write(project / "CLAUDE.md", "## History\n\n" + "".join(f"The aardwolf came on day {n}.\n\n" for n in range(100)))
    client.identity_slim(apply=True)
    client.forget(client.list()["results"][passage]["id"], purge=True)
    assert not any(b"aardwolf" in data for data in files_under(palace.paths.data).values())


def test_a_private_part_that_spans_sections_stays_and_is_not_stored(client, palace, project):
    private = "<private>\n\nThe aardwolf left.\n\n### Aardwolf\n\nThe aardwolf is back.\n\n</private>\n\nAnd so on.\n\n"
    path = write(project / "CLAUDE.md", BLOATED.replace("### 2026-05-11", f"{private}### 2026-05-11"))
    assert client.identity_slim(apply=True)["applied"]
    assert private in path.read_text()
    assert not any(b"ardwolf" in data for data in files_under(palace.paths.data).values())


def test_a_heading_that_leaves_with_its_parts_is_stored_with_the_first(client, project, stored):
    path = write(project / "CLAUDE.md", "## Glossary\n\n### Docks\n\n" + "A dock is a bay for a lorry.\n" * 30)
    client.identity_slim(apply=True)
    assert "#" not in path.read_text()
    assert stored()[0].startswith("## Glossary\n\n### Docks")


def test_an_imported_readme_is_slimmed_only_by_name(client, project):
    write(project / "CLAUDE.md", "@README.md")
    write(project / "README.md", BLOATED)
    assert client.identity_slim()["moves"] == []
    assert client.identity_slim(files=["README.md"])["moves"]
    with pytest.raises(CortexError, match="No agent loads"):
        client.identity_slim(files=["other.md"])


def test_a_file_in_another_language_is_left_whole():
    german = "## API\n\n" + "Die Schnittstelle darf niemals ohne Freigabe geaendert werden.\n\n" * 30
    assert moves_in(lines_of(german), "CLAUDE.md") == []


def test_three_thousand_lines_of_real_text_shrink_to_a_quarter(client, project, all_data):
    rules = instruction_files.standing_rules(DEVELOPMENT_SET)
    instruction_files.lay_out(project, rules, instruction_files.parts_in(all_data))
    result = client.identity_slim(apply=True)
    left = "".join(path.read_text() for path in project.rglob("*.md"))
    assert result["lines_before"] > 2900
    assert result["tokens_after"] <= 0.26 * result["tokens_before"]
    assert [rule for rule in rules if rule not in left] == []


LINES = [
    "# API",
    "## History",
    "## Rules",
    "",
    "",
    "Plain words.",
    "- An item.",
    "- Never this.",
    "```",
    "Run:",
    "| a |",
    "|---|",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*LINES, "---", "  more", "### Part"]), max_size=25).map("\n".join))
def test_moves_never_overlap_and_putting_them_back_restores_the_text(text):
    lines = lines_of(text)
    ranges = sorted((span for move in moves_in(lines, "CLAUDE.md") for span in move.ranges), reverse=True)
    assert all(
        start < end <= later for (later, _), (start, end) in zip([(len(lines), 0), *ranges], ranges, strict=False)
    )
    edits = []
    for start, end in ranges:
        edits.append(FileEdit.moving("", lines, start, end, ""))
        del lines[start:end]
    slimmed = "".join(lines)
    assert "```" in text or slimmed.count("Never") == text.count("Never")
    for edit in reversed(edits):
        slimmed = edit.applied(slimmed, forward=False)
    assert slimmed == text
