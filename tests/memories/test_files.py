"""Promise: a memory that names files says so when they have changed or gone."""

import os
import shutil

import pytest

from support.harness import git, write


def states(client, memory_id):
    return {os.path.basename(file["path"]): file["state"] for file in client.memory_show(memory_id)["files"]}


@pytest.mark.parametrize(
    "add",
    [
        lambda client, text: client.add(text)["id"],
        lambda client, text: client.diary_add(text)["id"],
        lambda client, text: client.memory_add("finding", "Token", sections=[{"label": "At", "body": text}])["id"],
        lambda client, text: client.memory_extract(text)["statements"][0]["id"],
    ],
)
def test_every_way_in_remembers_files_and_every_way_out_tells(client, project, add):
    edited, deleted, touched = (write(project / "src" / f"{name}.py", "a = 1") for name in ("a", "b", "c"))
    memory_id = add(client, "The issue was a token check in src/a.py, src/b.py and src/c.py.")
    assert client.get(memory_id)["cautions"] == []
    times = os.stat(edited)
    os.utime(write(edited, "a = 2"), ns=(times.st_atime_ns, times.st_mtime_ns))
    deleted.unlink()
    write(touched, "a = 1")
    cautions = ["src/a.py has changed since", "src/b.py is gone"]
    assert states(client, memory_id) == {"a.py": "changed", "b.py": "gone", "c.py": "same"}
    assert (
        client.search("token")["results"][0]["cautions"] == client.memory_list()["results"][0]["cautions"] == cautions
    )
    assert ", ".join(cautions) in client.context("token check")["text"]
    write(edited, "a = 1")
    assert states(client, memory_id)["a.py"] == "same"


@pytest.mark.parametrize(
    "text",
    [
        "see (src/my.py:12-20).",
        "`src/my.py`",
        "src/my.py::test_it",
        "[it](./src/my.py#L3)",
        "run `pytest src/my.py -q`",
        "{project}/src/my.py,",
        "my.py",
    ],
)
def test_names_are_found_as_people_write_them(client, project, text):
    client.mine(write(project / "src" / "my.py", "a = 1").parent)
    (project / "docs").mkdir()
    memory_id = client.add(text.format(project=project), cwd=project / "docs")["id"]
    assert states(client, memory_id) == {"my.py": "same"}


def test_only_real_files_of_the_user_count(client, project, palace):
    os.mkfifo(project / "pipe.txt")
    (project / "store.db").symlink_to(palace.paths.store)
    client.mine(write(project / "x" / "twin.py", "a").parent)
    client.mine(write(project / "y" / "twin.py", "b").parent)
    write(project / "My Notes.md", "x")
    write(project / "Makefile", "x")
    text = 'Make planned.py from pipe.txt, store.db, twin.py, x/, /proc/self/status, "My Notes.md" and the Makefile.'
    assert states(client, client.add(text)["id"]) == {"My Notes.md": "same", "Makefile": "same"}


def test_a_state_is_taken_anew_only_when_the_file_is_named_again_or_refreshed(client, project):
    files = [write(project / f"{name}.py", "old") for name in "abc"]
    memory_id = client.memory_add("component", "Uses a.py", content="And b.py", files=[files[2]])["id"]
    for file in files:
        write(file, "new")
    client.memory_update(memory_id, status="live", content="Now b.py")
    assert states(client, memory_id) == {"a.py": "changed", "b.py": "same", "c.py": "changed"}
    client.memory_update(memory_id, content="No file", refresh_files=True)
    assert states(client, memory_id) == {"a.py": "same", "c.py": "same"}
    client.undo()
    assert states(client, memory_id)["a.py"] == "changed"


def test_a_removed_worktree_hands_its_files_to_the_main_checkout(client, project):
    write(project / "a.py", "a = 1")
    git(project, "add", ".")
    git(project, "commit", "-m", "first")
    git(project, "worktree", "add", "../side")
    memory_id = client.add("It is in a.py", cwd=project.parent / "side")["id"]
    shutil.rmtree(project.parent / "side")
    assert client.memory_show(memory_id)["files"] == [{"path": str(project / "a.py"), "state": "same"}]
