"""Promise: when another command cures a failure, the difference is learned, and a mere neighbour is not."""

import pytest

from support.harness import write
from support.in_process import HookSession
from support.transcripts import claude_work, lines

NO_PYTEST = "Exit code 127\nbash: pytest: command not found"
NO_MODULE = "Traceback (most recent call last):\n  File \"a.py\", line 1\nModuleNotFoundError: No module named '{}'"
BROKEN = "tests/test_a.py:3: in test_total\nE   ValueError: the total is negative"


def offer_in(told):
    return told.split('- "')[1].split('" (')[0] if told else None


def met(palace, folder, *steps):
    """One conversation. A step is a command that passes, or one with its error. Gives the first offer."""
    session = HookSession(palace, folder)
    return offer_in("".join(session.run(*step) if isinstance(step, tuple) else session.run(step) for step in steps))


def learned(client):
    return [pattern["fix"] for pattern in client.evolve_review()["patterns"]]


SUBSTITUTIONS = [
    ("pytest -q a.py", NO_PYTEST, "uv run pytest -q a.py", "pytest b.py", "uv run pytest b.py"),
    ("python a.py", "zsh: command not found: python", "python3 a.py", "python b.py 7", "python3 b.py 7"),
    ("python a.py", NO_MODULE.format("yaml"), ".venv/bin/python a.py", "python b.py", ".venv/bin/python b.py"),
    ("npm test", "error: this project refuses npm", "pnpm test", "npm test -- -t cart", "pnpm test -- -t cart"),
    ("gradle build", "sh: 1: gradle: not found", "./gradlew build", "gradle test", "./gradlew test"),
    (
        "docker-compose up",
        "bash: docker-compose: command not found",
        "docker compose up",
        "docker-compose up db",
        "docker compose up db",
    ),
    ("wrap mix test", "error: unknown command 'mix'", "mix test", "wrap mix credo", "mix credo"),
    (
        "rspec spec/a.rb",
        "LoadError: cannot load such file -- rails",
        "bundle exec rspec spec/a.rb",
        "rspec",
        "bundle exec rspec",
    ),
    (
        "go test ./a",
        "a.go:1:1: undefined: fakeDB",
        "go test -tags sql ./a",
        "go test ./a -v",
        "go test -tags sql ./a -v",
    ),
    ("git -C /x status", "error: unexpected argument '-C' found", "git status", "git -C /y log", "git log"),
    ("npm run test", "Error: DB_URL is not set", "npm run test:db", "npm run test", "npm run test:db"),
    ("rake db", "error: missing SECRET_BASE", "dotenv -f .env -- rake db", "rake db", "dotenv -f .env -- rake db"),
    ("sed -n 3p a | cat -A", "cat: illegal option -- A", "sed -n 3p a | od -c", "head b | cat -A", "od -c"),
]


@pytest.mark.parametrize(("failed", "error", "passed", "again", "advice"), SUBSTITUTIONS)
def test_the_difference_is_applied_to_the_next_command(palace, project, failed, error, passed, again, advice):
    assert met(palace, project, (failed, error), "ls", passed) is None
    assert met(palace, project, (again, error)) == f"Run `{advice}` instead"


@pytest.mark.parametrize(
    ("failed", "error", "passed"),
    [
        ("pytest", NO_PYTEST, "which pytest"),
        ("pytest", NO_PYTEST, "pip install pytest"),
        ("./build.sh", "bash: ./build.sh: Permission denied", "chmod +x ./build.sh"),
        ("./test.sh", "bash: ./test.sh: Permission denied", "shellcheck ./test.sh"),
        ("make deploy", "cp: /srv/a: Permission denied", "sudo make deploy"),
        ("pytest", BROKEN, "timeout 60 pytest"),
        ("pytest", NO_PYTEST, "uv run pytest --version"),
        ("pytest tests/test_a.py", BROKEN, "pytest tests/test_b.py"),
        ("pytest", BROKEN, "pytest -k cart"),
        ("pytest", BROKEN, "pytest --ignore=tests/test_a.py"),
        ("pytest tests/test_a.py", BROKEN, "black tests/test_a.py"),
        ("uv run mypy src", "a.py:1: error: Name 'x' is not defined", "uv run ruff check src"),
        ("npm run test", "Error: DB_URL is not set", "npm run lint"),
        ("npm run test", "Error: DB_URL is not set", "npm run test:unit"),
        ("python a.py", "zsh: command not found: python", "cat a.py"),
        ("git push origin --delete old", "error: remote ref 'old' does not exist", "git pull --ff-only"),
        ("git add out", "error: the path 'out' is ignored", "git add --force out"),
        ("git commit -m x", "error: the hook refused", "git commit --no-verify -m x"),
        ("npm test", BROKEN, "cd docs && npm test"),
    ],
)
def test_a_command_with_another_purpose_or_a_harmful_one_teaches_nothing(
    palace, client, project, failed, error, passed
):
    met(palace, project, (failed, error), passed)
    assert learned(client) == []


def test_it_is_offered_at_the_second_failure_and_told_at_the_third_start(palace, client, project, tmp_path):
    story = [("pytest -q tests/test_cart.py", NO_PYTEST), "uv run pytest -q tests/test_cart.py"]
    met(palace, project, *story)
    assert HookSession(palace, project).start() == ""
    assert met(palace, project, *story)
    third = HookSession(palace, project)
    [line] = [line for line in third.start().splitlines() if line.startswith("- ")]
    assert line.startswith('- "Use `uv run pytest` instead of `pytest`, or it fails with `bash: pytest: command not')
    assert line.endswith("worked 2 of 2 times)")
    assert "`uv run pytest -x`" in third.run("pytest -x", NO_PYTEST)
    assert (met(palace, tmp_path, story[0]), HookSession(palace, tmp_path).start()) == (None, "")
    client.dismiss(client.evolve_review()["patterns"][0]["pattern"])
    assert HookSession(palace, project).start() == ""


def test_a_transcript_teaches_it_too_and_a_vain_try_counts_against_it(palace, client, notes):
    error = NO_MODULE.format("yaml")
    works, fails = [("pytest", error), "uv run pytest"], [("pytest", error), ("uv run pytest", error)]
    for name, steps in (("one", works), ("two", fails)):
        client.mine(write(notes / f"{name}.jsonl", lines(*claude_work(name, steps))))
    [found] = client.fix(error, command="pytest -x", cwd="/srv/shop")["matches"]
    assert (found["advice"], found["worked"], found["tried"]) == ("Run `uv run pytest -x` instead", 1, 2)
    assert client.fix(error, command="uv run pytest", cwd="/srv/shop")["matches"] == []


def test_a_runner_that_gets_as_far_as_a_real_failure_is_learned_without_the_edit(palace, client, project):
    session = HookSession(palace, project)
    session.run("pytest", NO_PYTEST), session.run("uv run pytest", BROKEN)
    session.edit(project / "a.py", "-1", "1"), session.run("uv run pytest")
    assert "Use `uv run pytest` instead of `pytest`" in learned(client)


def test_the_same_error_in_many_projects_hides_no_projects_own_fix(palace, tmp_path):
    for number in range(20):
        met(palace, tmp_path / f"p{number}", ("pytest", NO_PYTEST), f"env{number}/bin/pytest")
    assert met(palace, tmp_path / "p0", ("pytest", NO_PYTEST)) == "Run `env0/bin/pytest` instead"


def test_a_destructive_command_is_not_spelled_out(palace, project):
    error = "error: unknown command 'git'"
    met(palace, project, ("wrap git fetch", error), "git fetch")
    assert met(palace, project, ("wrap git reset --hard", error)) == "Use `git` instead of `wrap git`"


def test_a_folder_is_learned(palace, project):
    error = "npm error enoent Could not read package.json"
    session = HookSession(palace, project)
    session.run("npm run build", error), session.run("cd web && npm run build", cwd=str(project / "web"))
    assert met(palace, project, ("npm run lint", error)) == f"Run `cd {project}/web && npm run lint` instead"
    assert met(palace, project / "web", ("npm run lint", error)) is None


def test_a_path_from_the_top_folder_is_known_in_any_wording(palace, project):
    (below := project / "cli" / "src").mkdir(parents=True)
    session = HookSession(palace, below)
    session.run("git add cli/a.c", "fatal: pathspec 'cli/a.c' did not match any files")
    session.run(f"cd {project} && git add cli/a.c", cwd=str(project))
    offer = met(palace, below, ("cc cli/src/b.c", "cc: error: cli/src/b.c: No such file or directory"))
    assert offer == f"Run `cd {project} && cc cli/src/b.c` instead"
    offer = met(palace, below, ("cd cli/src && make", "bash: cd: cli/src: No such file or directory"))
    assert offer == f"Run `cd {below} && make` instead"


def test_a_line_that_ends_in_its_folder_is_the_same_command(palace, client, project):
    session, inside = HookSession(palace, project), {"cwd": str(project / "api")}
    session.run("cd api && make", "a.c:1:1: fatal error: uv.h: No such file")
    session.run("apt install libuv1-dev", **inside), session.run("cd api && make", **inside)
    assert learned(client) == ["Run `apt install libuv1-dev`"]


@pytest.mark.parametrize(
    ("steps", "fix"),
    [
        (
            [("python -m pytest", "/usr/bin/python: No module named pytest"), "pip install pytest", "python -m pytest"],
            "pip install pytest",
        ),
        ([("pytest", NO_PYTEST), "pip install -e .", ("pytest", BROKEN)], "pip install -e ."),
        ([("pytest", NO_PYTEST), "source .venv/bin/activate && pytest"], "source .venv/bin/activate"),
        (
            [("ruff check a/b.py", "a/b.py:1:8: F401 `os` imported but unused"), "ruff check --fix a/b.py"],
            "ruff check --fix FILES",
        ),
        (
            [("git commit -m 'a'", "- files were modified by this hook"), "git add a.py && git commit -m 'b'"],
            "git add FILES",
        ),
    ],
)
def test_a_step_that_was_left_out_is_learned(palace, client, project, steps, fix):
    met(palace, project, *steps)
    assert learned(client) == [f"Run `{fix}`"]


def test_a_formatter_is_offered_for_any_file_and_a_module_for_no_other(palace, project):
    unused = "{}.py:1:8: F401 `{}` imported but unused".format
    met(palace, project, ("make lint", unused("a", "os")), "make fix", "make lint")
    met(palace, project, ("make test", NO_MODULE.format("yaml")), "pip install pyyaml", "make test")
    assert met(palace, project, ("make lint", unused("b", "sys"))) == "Run `make fix`"
    assert met(palace, project, ("make test", NO_MODULE.format("toml"))) is None


def test_an_edit_is_offered_only_for_the_same_file(palace, project):
    error = 'Traceback:\n  File "{}", line 9\n  File "{}", line 2\nNameError: name \'LIMIT\' is not defined'.format
    session = HookSession(palace, project)
    session.run("python main.py", error("main.py", "a.py"))
    session.edit(project / "a.py", "", "LIMIT = 5"), session.run("python main.py")
    assert met(palace, project, ("python main.py", error("a.py", "b.py"))) is None
    assert met(palace, project, ("python main.py", error("main.py", "a.py"))) == "In `a.py`, add `LIMIT = 5`"


def test_an_edit_is_not_offered_for_an_assertion_that_shows_no_value(palace, project):
    error, session = "error: expect(received).toContain(expected)\n  at a.test.js:3:1", HookSession(palace, project)
    session.run("npm test", error), session.edit(project / "a.test.js", "old", "new"), session.run("npm test")
    assert met(palace, project, ("npm test", error)) is None


def test_powershell_is_a_shell(palace, project):
    error = "pytest : The term 'pytest' is not recognized as the name of a cmdlet, function, or operable program."
    first = HookSession(palace, project)
    first.call("PowerShell", error, command="pytest -q"), first.call("PowerShell", command="py -m pytest -q")
    assert "`py -m pytest -x`" in HookSession(palace, project).call("PowerShell", error, command="pytest -x")


@pytest.mark.parametrize("error", ["Unknown skill: commit", "<tool_use_error>Unknown skill: commit</tool_use_error>"])
@pytest.mark.parametrize(
    ("tool", "given", "named"),
    [
        ("Skill", {"skill": "tools:commit"}, "Skill tools:commit"),
        ("Bash", {"command": "git commit -m 'a b'"}, "git commit"),
    ],
)
def test_a_tool_that_is_no_command_is_learned(palace, project, error, tool, given, named):
    first = HookSession(palace, project)
    first.call("Skill", error, skill="commit"), first.call("Skill", skill="review"), first.run("git status")
    first.call(tool, **given)
    assert f"`{named}` instead" in HookSession(palace, project).call("Skill", error, skill="commit")


def test_the_sandbox_is_named_and_left_to_the_user(palace, project):
    error = "error: could not verify the certificate of the host"
    first = HookSession(palace, project)
    first.run("hub list", error), first.call("Bash", command="hub list", dangerouslyDisableSandbox=True)
    assert met(palace, project, ("hub list", error)).startswith("Ask the user to let it run outside the sandbox")


@pytest.mark.parametrize(
    "denial",
    [
        "PreToolUse:Bash hook error: [check.sh]: error: npm is not allowed",
        "Hook PreToolUse:Bash denied this tool",
        "Blocked by the user's rule against `npm`: error: use pnpm",
        "Permission to use Bash with command npm test has been denied.",
        "The user doesn't want to proceed with this tool use.",
    ],
)
def test_a_denial_is_no_error(palace, client, project, denial):
    met(palace, project, ("npm test", denial), "pnpm test")
    with palace.store.read() as db:
        assert (learned(client), db.execute("SELECT * FROM occurrences").fetchall()) == ([], [])
