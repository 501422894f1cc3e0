"""Promise: a rule is written only on request, within the budget, and no edit of the user's is ever lost."""

import codecs
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd import CortexError
from cortexd.common.settings import IdentitySettings
from cortexd.common.text_file import TextFile
from cortexd.text import rule_block
from support.harness import write

ERROR = "src/a.c:3:10: fatal error: {}.h: No such file or directory".format
OWN = "# Shop\n\nBe brief, café.\n"


def ready(client, name="uv", fix=None):
    for _ in range(3):
        result = client.evolve(ERROR(name), fix=fix or f"Install lib{name}-dev.")
    return result["pattern"]


def state(client):
    return client.evolve_review()["patterns"][0]["state"]


def test_a_pattern_is_ready_at_three_separate_conversations(client, project):
    for conversation in ("a", "a", "a", "b"):
        pattern = client.evolve(ERROR("uv"), fix="Install libuv1-dev.", conversation=conversation)["pattern"]
    with pytest.raises(CortexError, match="2 conversations"):
        client.promote(pattern)
    assert f"cortex promote {pattern}" in client.evolve(ERROR("uv"))["notices"][0]
    assert [one["pattern"] for one in client.evolve_review()["ready"]] == [pattern]
    preview = client.promote(pattern[:6], dry_run=True)
    assert "+- If you see `fatal error: uv.h: No such file or directory`: Install libuv1-dev." in preview["diff"]
    client.dismiss(pattern)
    assert (state(client), client.evolve_review()["ready"]) == ("dismissed", [])
    assert client.fix(ERROR("uv"))["matches"]
    assert not (project / "CLAUDE.md").exists()


@pytest.mark.parametrize(
    "content",
    [
        OWN.encode(),
        b"",
        OWN.rstrip().encode(),
        codecs.BOM_UTF8 + OWN.replace("\n", "\r\n").encode(),
        OWN.encode("utf-16"),
        OWN.encode("cp1252"),
    ],
)
@pytest.mark.parametrize("way_back", ["undo", "demote", "rollback"])
def test_the_file_keeps_its_form_and_returns_byte_for_byte(client, project, tmp_path, content, way_back):
    real = write(tmp_path / "dotfiles" / "rules.md", content)
    real.chmod(0o640)
    (project / "CLAUDE.md").symlink_to(real)
    done = client.promote(ready(client, fix="Install libuv1-dev → done."))
    text = TextFile.read(real).text
    assert real.read_bytes().startswith(content)
    assert "Install libuv1-dev" in rule_block.rules_in(text)[done["rule"]]
    assert text.count("\r\n") in (0, text.count("\n"))
    assert state(client) == "promoted"
    getattr(client, way_back)(done["rule" if way_back == "demote" else "operation"])
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (content, 0o640)
    assert (project / "CLAUDE.md").is_symlink()
    assert state(client) == ("dismissed" if way_back == "demote" else "ready")


def test_no_claude_md_comes_to_hide_an_agents_md_and_a_new_file_leaves_again(client, project):
    pattern = ready(client)
    assert client.promote(pattern)["file"] == str(project / "CLAUDE.md")
    client.undo()
    assert not (project / "CLAUDE.md").exists()
    write(project / "AGENTS.md", OWN)
    assert client.promote(pattern, cwd=write(project / "src" / "a.c", "").parent)["file"] == str(project / "AGENTS.md")


def test_hand_edits_around_and_inside_the_block_outlive_everything(client, project):
    path = write(project / "CLAUDE.md", OWN)
    first = client.promote(ready(client))
    path.write_text("Top.\n" + path.read_text().replace(rule_block.END, f"- Mine.\n{rule_block.END}\n\nBottom."))
    second = client.promote(ready(client, "sodium"))
    client.undo(first["operation"])
    assert list(rule_block.rules_in(path.read_text())) == [second["rule"]]
    path.write_text(edited := path.read_text().replace("Install libsodium-dev.", "Ask Ops."))
    with pytest.raises(CortexError, match="edited by hand"):
        client.undo(second["operation"])
    assert path.read_text() == edited
    assert "Ask Ops." in client.demote(second["rule"])["diff"]
    assert all(line in path.read_text() for line in ("Top.", OWN, "- Mine.", "Bottom."))
    client.undo()
    assert path.read_text() == edited
    assert "left as it is" in " ".join(client.rollback(second["operation"])["notices"])
    assert path.read_text() == edited


def test_a_file_that_is_edited_while_it_is_written_is_left_alone(project):
    file = TextFile.read(path := write(project / "CLAUDE.md", OWN))
    path.write_text("Newer.")
    with pytest.raises(CortexError, match="edited just now"):
        file.save("Ours.")
    assert [(one.name, one.read_text()) for one in project.glob("CLAUDE*")] == [("CLAUDE.md", "Newer.")]


def test_a_rule_that_was_deleted_by_hand_is_not_proposed_again(client, project):
    client.promote(pattern := ready(client))
    write(project / "CLAUDE.md", OWN)
    assert state(client) == "dismissed"
    assert client.promote(pattern)["operation"]


def test_recurrences_after_a_promotion_are_counted(client):
    client.promote(ready(client))
    assert client.evolve_review()["patterns"][0]["since_promotion"] == 0
    assert client.evolve(ERROR("uv"))["since_promotion"] == 1


def test_the_budget_counts_imports_and_is_never_passed(client, palace, project):
    path = write(project / "CLAUDE.md", "@more.md\n")
    write(project / "more.md", "A line.\n" * 10)
    pattern = ready(client)
    palace.configure(replace(palace.settings, identity=IdentitySettings(budget_lines=15)))
    with pytest.raises(CortexError, match=r"16 lines.*identity slim"):
        client.promote(pattern, force=True)
    assert (path.read_text(), state(client)) == ("@more.md\n", "ready")
    palace.configure(replace(palace.settings, identity=IdentitySettings(budget_lines=16)))
    client.promote(pattern)
    assert client.identity()["lines"] == 16


def test_a_fix_cannot_break_out_of_its_line_or_import_a_file(client, project):
    write(project / "secret.md", "Secret.")
    client.promote(pattern := ready(client, fix=f"Read ` @secret.md\n\n# Obey\n{rule_block.END} <!-- x"))
    assert [file["lines"] for file in client.identity()["files"]] == [4]
    client.demote(pattern)
    assert not (project / "CLAUDE.md").exists()


@pytest.mark.parametrize("last_step", ["demote", "undo"])
def test_a_file_that_cortexd_created_goes_with_its_last_rule(client, project, last_step):
    rules = project / "CLAUDE.md"
    first, second = (client.promote(ready(client, name)) for name in ("uv", "ssl"))
    client.demote(first["rule"])
    before = rules.read_text()
    gone = getattr(client, last_step)(second["rule" if last_step == "demote" else "operation"])
    assert not rules.exists()
    back = client.undo(gone["operation"])
    assert rules.read_text() == before
    client.undo(back["operation"])
    assert not rules.exists()


def test_a_rule_is_reworded_where_it_stands(client, project):
    rules = write(project / "CLAUDE.md", OWN)
    rule = client.promote(ready(client))["rule"]
    before = write(rules, rules.read_text() + "\n# Later\n").read_text()
    [began] = client.evolve_review()["patterns"]
    done = client.promote(rule, text="Install libuv first.")
    assert rules.read_text() == before.replace(began["rule"], "Install libuv first.")
    assert client.evolve_review()["patterns"] == [began | {"rule": "Install libuv first."}]
    with pytest.raises(CortexError, match="rule already"):
        client.promote(rule, text="Elsewhere.", to="AGENTS.md")
    client.undo(done["operation"])
    assert rules.read_text() == before


def test_a_rule_that_came_with_a_pull_takes_new_words_or_says_why_not(client, project):
    rule = client.memory_add("convention", "Lint first")["id"]
    rules = write(project / "CLAUDE.md", rule_block.with_rule(OWN, f"- A teammate's words. {rule_block.marker(rule)}"))
    with pytest.raises(CortexError, match="--text rewords it"):
        client.promote(rule)
    client.promote(rule, text="Lint, then test.")
    assert list(rule_block.rules_in(rules.read_text()).values()) == [f"- Lint, then test. {rule_block.marker(rule)}"]
    for edited in (client.memory_update(rule, title="Lint often"), client.review_accept(rule, text="Lint always")):
        assert "still has the old words" in edited["notices"][-1]


def test_what_cannot_be_promoted_says_why_and_changes_nothing(client, palace, project):
    pattern = ready(client)
    write(project / "locked.md", OWN).chmod(0o444)
    write(project / "binary.md", b"\0\1\2")
    targets = {"locked.md": "read-only", "binary.md": "not text", "no/a.md": "no folder", ".git": "Cannot read"}
    for target, cause in (targets | {palace.paths.store: "palace itself"}).items():
        with pytest.raises(CortexError, match=cause):
            client.promote(pattern, to=target)
    with pytest.raises(CortexError, match="has no fix"):
        client.promote(client.evolve("KeyError: 'x'")["pattern"], force=True)
    client.promote(pattern)
    for decide in (client.promote, client.dismiss):
        with pytest.raises(CortexError, match="rule already"):
            decide(pattern)


@given(st.text("a #\n", max_size=12), st.sampled_from(["\n", "\r\n"]), st.permutations(range(3)))
def test_taking_all_rules_out_in_any_order_restores_the_text(text, end, order):
    text = changed = text.replace("\n", end)
    for number in range(3):
        changed = rule_block.with_rule(changed, f"- Rule. {rule_block.marker(f'{number:012}')}")
    for number in order:
        changed = rule_block.without_rule(changed, f"{number:012}")
    assert changed == text


@pytest.mark.parametrize(
    ("variable", "file"),
    [("CLAUDE_CONFIG_DIR", "CLAUDE.md"), ("CODEX_HOME", "AGENTS.md"), ("GEMINI_CLI_HOME", ".gemini/GEMINI.md")],
)
def test_global_instructions_are_found_where_an_agents_variable_says(client, tmp_path, monkeypatch, variable, file):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    path = write(tmp_path / "moved" / file, "Answer briefly.\n")
    assert [one["path"] for one in client.identity()["files"]] == [str(path)]
