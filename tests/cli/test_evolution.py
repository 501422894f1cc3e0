"""The whole loop, through the installed command, a real daemon and the real model."""

from support.harness import eventually, write
from support.instruction_files import BLOATED, QUESTIONS
from support.transcripts import append, claude_work, lines

ERROR = "src/{}.c:3:10: fatal error: uv.h: No such file or directory".format


def test_an_error_becomes_a_fix_and_then_a_rule(shared, project, notes):
    shared.client.watch(notes)
    work = claude_work("one", [("make", ERROR("a")), "apt install libuv1-dev", "make"])
    append(notes / "one.jsonl", lines(*(record | {"cwd": str(project)} for record in work)))
    eventually(lambda: shared.client.fix(ERROR("a"))["matches"])
    shown = shared.run("fix", "-", stdin=f"\x1b[31m{ERROR('b')}\x1b[0m\n".encode() + b"caf\xe9\n").stdout
    assert shown.startswith("Run `apt install libuv1-dev`")
    shared.client.evolve(ERROR("b"), conversation="two")
    told = shared.json("evolve", "--error", "-", "--files", "a.c,b.c", "c.c", stdin=ERROR("c").encode())
    assert (told["count"], told["files"]) == (3, [str(project / f"{name}.c") for name in "abc"])
    assert f"cortex promote {told['pattern']}" in shared.run("evolve-review").stdout

    unasked = shared.run("promote", told["pattern"])
    assert (unasked.returncode, "+- If you see" in unasked.stderr, (project / "CLAUDE.md").exists()) == (2, True, False)
    assert "+- If you see" in shared.run("promote", told["pattern"], "--yes").stdout
    dashboard = shared.run().stdout
    assert "1 promoted" in dashboard
    assert "4 of 750 lines" in dashboard
    assert shared.json("demote", told["pattern"], "--yes")["operation"]
    assert not (project / "CLAUDE.md").exists()


def test_each_slimmed_section_is_found_again_by_a_question(shared, project):
    write(project / "CLAUDE.md", BLOATED)
    assert "--apply" in shared.run("identity", "slim").stdout
    done = shared.json("identity", "slim", "--apply")
    assert f"{done['lines_after']} of 750 lines" in shared.run("identity").stdout
    for question, answer in QUESTIONS.items():
        assert any(answer in hit["text"] for hit in shared.client.search(question, limit=3)["results"]), question
