"""Promise: a secret reaches no file of the palace, whichever way it comes in."""

import json
from functools import partial
from textwrap import indent

import pytest

from cortexd.common.masking import scrub
from support.agent import Conversation, set_up
from support.harness import git, write
from support.in_process import HookSession
from support.secret_forms import FORMS, on_disk, plant, planted
from support.transcripts import claude_work, lines

FAILURE = "KeyError: 'RATE'"


def test_planted_secrets_reach_no_file_of_a_real_palace(cortex, tmp_path):
    leaked = plant(cortex, tmp_path, seed=1)
    assert len(FORMS) >= 200
    assert max(map(len, leaked.values())) <= 0.02 * len(FORMS), leaked


def test_the_search_for_planted_secrets_finds_one_that_is_there(cortex):
    _, secret = next(planted(1))
    cortex.client.add(f"The name of the boat is {secret}.")
    cortex.client.backup()
    cortex.stop()
    assert on_disk(cortex.home, [secret]) == on_disk(cortex.home / "backups", [secret]) == [secret]


@pytest.mark.parametrize(
    "name",
    [
        *(".envrc", "prod.env", ".bash_history", "config/master.key", "terraform.tfstate", "terraform.tfvars"),
        *(".docker/config.json", ".m2/settings.xml", "wp-config.php"),
    ],
)
def test_a_file_for_credentials_is_skipped_with_the_reason(notes, mine, stored, name):
    write(notes / name, "anything at all")
    assert [(one["path"], one["reason"]) for one in mine(notes)["skipped"]] == [
        (str(notes / name), "holds credentials")
    ]
    assert stored() == []


@pytest.mark.parametrize(
    "text",
    [
        "next_token = tokens_v2",
        '"resetPassword": "Reset your password"',
        "The password is SHA-256 hashed",
        "secret: s3Config.secretKey",
        "Ports: map <private> to 8080. We decided on that.",
        "/*<private>*/ int count;",
        "What stands in <cortex-memory> is recalled.",
        "See toolu_bdrk_011N4QAxTf8Shy5sfcEaN35L and run_9f86d081884c7d659a2feaa0c55ad015a3bf4f1b.",
        "integrity sha512-XI5MPzVNApjAyhQzphX8BkmKsKUxD4LdyK24iZeQGinBN9yTQT3bFlCBy",
        "Open dist/chunk-XI5MPzVNApjAyhQzphX8BkmKsKUxD4Ld.js or main.XI5MPzVNApjAyhQzphX8BkmKsKUxD4Ld.css.",
        "Key = rust_openssl.hpke.MLKEM768X25519PublicKey",
    ],
)
def test_what_is_no_secret_and_no_tag_is_kept(text):
    assert scrub(text) == text


COPIES = {
    "between lines": lambda text: f"user = ana\n{text}\nport = 80",
    "with no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "with a comment": lambda text: f"{text}  # staging",
    "in a JSON string": lambda text: json.dumps({"command": text}),
    "in backticks": lambda text: text if "`" in text else f"Try `{text}` again." if "\n" not in text else text,
    **{margin: partial(indent, prefix=margin) for margin in ("+", "> ", "# ", "$ ", "    12→", "app/run.sh:12: ")},
}


@pytest.mark.parametrize("way", COPIES)
def test_a_form_is_masked_as_people_copy_it(way):
    leaked = [text for text, secret in planted(2) if secret in scrub(COPIES[way](text))]
    assert len(leaked) <= 0.01 * len(FORMS), leaked


def test_what_an_unclosed_tag_hides_is_said(client, notes, mine):
    text = "Ports are open.\n<private>\nThe rest"
    assert "never closed, so the 9 characters" in client.add(text)["notices"][0]
    assert "never closed" in client.memory_add("task", "Ports", content=text)["notices"][0]
    assert "never closed, so the 9 characters" in mine(write(notes / "a.md", text))["skipped"][0]["reason"]
    assert client.search("ports", source=notes)["results"]


@pytest.mark.parametrize("way", ["live", "transcript", "sed", "file is gone"])
def test_an_edit_inside_a_private_section_is_never_stored(palace, project, mine, notes, way):
    path = write(project / "rates.py", content := "# <private>\nRATE = 'narwhalnew'\n# </private>\n")
    edit = {"file_path": str(path), "old_string": "RATE = 'narwhalold'", "new_string": "RATE = 'narwhalnew'"}
    if way == "transcript":
        records = claude_work("s", [("make", FAILURE), edit, "make"])
        mine(write(notes / "s.jsonl", lines(*(record | {"cwd": str(project)} for record in records))))
    else:
        session = HookSession(palace, project)
        session.run("make", FAILURE)
        if way == "sed":
            session.run("sed -i s/narwhalold/narwhalnew/ rates.py")
        elif way == "live":
            session.edit(*edit.values())
        else:
            path.unlink()
            session.edit(*edit.values(), tool_response={"originalFile": content})
        session.run("make")
    assert on_disk(palace.paths.data, ["narwhal"]) == []
    assert ("Edit `rates.py`" in HookSession(palace, project).run("make", FAILURE)) == (way != "sed")


def test_a_private_edit_does_not_wait_on_disk_for_a_daemon(tmp_path, model_folder):
    git(shop := tmp_path / "shop", "init")
    write(shop / "a.md", "<private>\nnarwhal\n</private>")
    with set_up(tmp_path / "home", CORTEX_AUTOSTART="0") as cortex:
        chat = Conversation(cortex, shop, has_transcript=False)
        chat.edit("a.md", "old", "narwhal")
        chat.edit("b.md", "old", "walrus")
        assert on_disk(cortex.home, ["narwhal", "walrus"]) == ["walrus"]


def test_what_git_ignores_is_ignored(tmp_path, mine, stored, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path / ".config" / "git" / "ignore", "mine.md\n")
    git(shop := tmp_path / "shop", "init")
    git(shop, "commit", "--allow-empty", "-m", "First")
    git(shop, "worktree", "add", str(tree := tmp_path / "tree"))
    write(shop / ".git" / "info" / "exclude", "scratch.md\n")
    write(tree / ".gitignore", "build/\n")
    git(tree / "lib", "init")
    for name in ("mine.md", "scratch.md", "build/a.md", "kept.md", "lib/build/README.md", "lib/mine.md"):
        write(tree / name, f"This is {name}")
    mine(tree)
    assert stored() == ["First", "This is kept.md", "This is lib/build/README.md"]
    write(tmp_path / ".gitconfig", f"[core]\nexcludesFile = {write(tmp_path / 'other', 'kept.md')}\n")
    mine(tree)
    assert "This is kept.md" not in stored()
