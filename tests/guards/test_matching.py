"""Promise: a guard matches its command however that is written, and never text that only looks like it."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cortexd.guards.matching import guarded_command, matches
from cortexd.text.shell.runs import pipelines
from cortexd.text.shell.wrappers import all_commands

PUSH = "git push --force"
DENIED = {
    PUSH: [
        "git push origin main --force",
        "git push -f",
        "git push -uf origin main",
        "git push origin +main",
        "git push '--force'",
        "git push >log 2>&1 --force",
        "git push \\\n  --force",
        "/usr/bin/git -C 'a b' -c x=y --no-pager push --force",
        "make && git push --force | tail",
        "A=1 B='x y' sudo -u ci env -u C D=2 timeout 5m git push --force",
        "bash -lc 'cd a; sh -c \"git push -f\"'",
        "bash -euo pipefail -c 'git push -f'",
        "bash <<EOF\ngit push --force\nEOF",
        "cat <<'EOF' | sh\ngit push --force\nEOF",
        "cat <<EOF && git push -f\ntext\nEOF",
        "cat <<EOF\n$(git push -f)\nEOF",
        'echo "$(git push -f)"',
        "x=`git push -f`",
        "for r in a b; do (git push -f $r &); done",
        "echo a | xargs -n 1 git push -f",
        "eval 'git push -f'",
        "\\git push -f",
    ],
    "git push -f": [PUSH],
    "git commit --no-verify": ["git commit -nm x", "git commit -m 'a b' --no-verify", "git commit -am x -n"],
    "rm -rf": ["rm -fr a", "rm -r -f a", "rm a -Rfv", "rm --force --recursive a", "find . -exec rm -rf {} +"],
    "rm -rf data": ["rm -rf a ./data/"],
    "git branch -D": ["git branch --delete --force a", "git branch -df a"],
    "git push origin main": ["git push -u origin main"],
    "npm install": ["npm i left-pad", "npm --prefix web install"],
    "npm": ["cd web && npm test"],
    "kubectl delete namespace": ["kubectl --context prod delete namespace shop"],
    "docker compose down -v": ["docker compose -f dev.yml down --volumes"],
    "deploy --env prod": ["./deploy --env=prod", "deploy -v --env prod"],
    "deploy --env=prod": ["deploy --env prod"],
    "terraform apply -auto-approve": ["terraform -chdir=x apply --auto-approve"],
    "sudo": ["sudo ls"],
    "HUSKY=0 git commit": ["HUSKY=0 git commit -m x"],
}
ALLOWED = {
    PUSH: [
        "git push",
        "git push --force-with-lease",
        "git push --follow-tags",
        "git fetch --force",
        "git stash push --force",
        "git commit -m push --force",
        "git push && rm -f a",
        "git push -o -f",
        "echo git push --force",
        "git commit -m 'git push --force'",
        'grep "git push --force" README.md',
        "git push # --force",
        "cat > a.sh <<EOF\ngit push --force\nEOF",
        "cat <<'EOF'\n$(git push --force)\nEOF",
        "git commit -m \"$(cat <<'EOF'\ngit push --force\nEOF\n)\"",
        "bash read.sh <<EOF\ngit push --force\nEOF",
        "echo '$(git push -f)'",
        "legit push --force",
    ],
    "git commit --no-verify": ['git commit -m "--no-verify"', "git commit -m -n", "git commit -mnote", "git log -n 3"],
    "rm -rf": ["rm -r a", "rm -f a", "rm -- -rf", "git rm -rf a"],
    "rm -rf data": ["rm -rf database"],
    "git branch -D": ["git branch -d a"],
    "npm install": ["pnpm install", "npm run install", "npm uninstall a", "npm install-ci-test"],
    "npm": ["command -v npm", "which npm"],
    "pytest": ["uv run pytest"],
    "kubectl delete --force": ["kubectl delete -f a.yml"],
    "deploy --env prod": ["deploy --env staging"],
    "deploy --env=prod": ["deploy --env=staging"],
    "deploy --force": ["deploy --note '--force'", "deploy --force=false"],
    "find -delete": ["find . -type d -name t -depth -ls"],
    "HUSKY=0 git commit": ["git commit -m x"],
}


def is_denied(guard, line):
    script = all_commands(line)
    assert script.is_sound
    return any(matches(guarded_command(guard), command) for command in script.commands)


def pairs(table):
    return [(guard, line) for guard, lines in table.items() for line in lines]


@pytest.mark.parametrize(("guard", "line"), pairs(DENIED))
def test_a_guard_matches(guard, line):
    assert is_denied(guard, line)
    assert is_denied(guard, guard)


@pytest.mark.parametrize(("guard", "line"), pairs(ALLOWED))
def test_a_guard_does_not_match(guard, line):
    assert not is_denied(guard, line)


def test_a_long_here_document_does_not_hide_the_command_after_it():
    assert is_denied(PUSH, "cat > a.cpp <<'E'\n" + "out << é;\n" * 3000 + f"E\n{PUSH}")


@given(st.sampled_from(pairs(DENIED)), st.sampled_from(["echo", "grep -r", "git commit -m", "python -c"]))
def test_a_line_is_denied_as_a_script_and_never_as_an_argument(pair, program):
    guard, line = pair
    assert is_denied(guard, f"true && bash -c {shlex.quote(line)}")
    assert not is_denied(guard, f"{program} {shlex.quote(line)}")


PIECES = [*"'\"`()|&;<>\\\n{}#= ", "$(", "<<E", "\nE\n", "git", "-f", "cd", "sudo", "bash -c", "2>&1", "if", "\0", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_can_be_read(line):
    assert all(one.head in one.stages for one in pipelines(line, "/"))
    assert not any(matches(guarded_command("npm install"), command) for command in all_commands(line).commands)


@pytest.mark.parametrize(
    "line",
    ["a <<E " * 5000, "a=(" * 30_000, "a|" * 40_000, "$(" * 20_000, "a && " * 15_000 + "a", "x" * 200_000],
    ids=range(6),
)
def test_a_line_past_the_limits_is_not_understood(line):
    assert not all_commands(line).is_sound
