"""Promise: a night joins a conversation and what came of it. A commit is tied to the right one, or to none."""

import pytest

from support.harness import files_under, git, write
from support.in_process import run_dmn
from support.repositories import commit, repository
from support.transcripts import BEGAN, claude, claude_work, lines

MESSAGE = "Index the cart by its owner"


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop")


@pytest.fixture
def work(client, shop):
    """Mines a conversation that takes a minute for each step. A step that ends in .py is an edit of that file."""

    def work(name, prompt, minute, *steps):
        edits = {"old_string": "1", "new_string": "2"}
        steps = [{"file_path": str(shop / one), **edits} if one[-3:] == ".py" else one for one in steps]
        records = [claude("user", prompt, minute, sessionId=name, uuid=name), *claude_work(name, steps, minute + 1)]
        client.mine(write(shop.with_name("logs") / f"{name}.jsonl", lines(*(r | {"cwd": str(shop)} for r in records))))

    return work


@pytest.fixture
def origin(client, palace, shop):
    """Commits at a minute, lets a night pass, and gives the prompts that a hit on the commit leads to."""

    def origin(minute, *names):
        if names:
            commit(shop, MESSAGE, dict.fromkeys(names, f"sum = {minute}\n"), at=BEGAN + 60 * minute)
        client.mine(shop)
        run_dmn(palace, "connections")
        return leads(client, MESSAGE, "came_from", kind="commit")

    return origin


def leads(client, query, type, **filters):
    links = client.search(query, **filters)["results"][0]["links"]
    return [client.get(link["other"]["id"])["text"] for link in links if link["type"] == type]


def test_a_hit_on_one_leads_to_the_others(client, work, origin):
    failing = ("make", "a.c:1:1: fatal error: uv.h: No such file or directory")
    prompt = "The basket is slow. Always index a foreign key."
    work("a", prompt, 0, "cart.py", failing, "apt install libuv1-dev", "make", f'git commit -am "{MESSAGE}"')
    assert origin(5, "cart.py") == [f"User: {prompt}"]
    outcomes = "\n".join(leads(client, "basket", "came_from", kind="conversation"))
    assert all(part in outcomes for part in (MESSAGE, "Always index a foreign key", "uv.h"))
    assert leads(client, "basket", "changed", kind="conversation") == ["sum = 5"]


def test_of_two_that_edit_a_file_it_is_the_one_that_committed(work, origin):
    work("a", "Look at the colours.", 0, "cart.py")
    work("b", "The basket is slow.", 1, "cart.py", "git add -A && git commit -F message.txt")
    assert origin(3, "cart.py") == ["User: The basket is slow."]


def test_a_commit_by_hand_goes_to_the_conversation_that_wrote_its_files(work, origin):
    work("a", "Look at the colours.", 0, "theme.py")
    work("b", "The basket is slow.", 1, "cart.py")
    assert origin(30, "cart.py") == ["User: The basket is slow."]


@pytest.mark.parametrize(
    ("minute", "names"),
    [(3, ["other.py"]), (600, ["cart.py"]), (-5, ["cart.py"]), (9, ["cart.py", "b.py", "c.py"]), (9, ["shared.py"])],
    ids=["other files", "hours later", "before", "mostly other files", "two edited it"],
)
def test_in_doubt_it_is_none(work, origin, minute, names):
    work("a", "The basket is slow.", 0, "cart.py", "shared.py", 'git commit -m "Something else"')
    work("b", "Look at the colours.", 4, "shared.py")
    assert origin(minute, *names) == []


def test_a_link_comes_with_a_late_transcript_outlives_an_amend_and_stays_away_once_unlinked(client, shop, work, origin):
    assert origin(2, "cart.py") == []
    work("a", "The basket is slow.", 0, "cart.py", f"git commit -am '{MESSAGE}'")
    assert origin(2) == ["User: The basket is slow."]
    git(shop, "commit", "--amend", "-m", f"{MESSAGE}, at last")
    assert origin(2) == ["User: The basket is slow."]
    hit = client.search(MESSAGE, kind="commit")["results"][0]
    client.memory_unlink(hit["id"], hit["links"][0]["to_id"])
    work("b", "Look at the colours.", 9, "theme.py")
    assert origin(2) == []


def test_a_purged_conversation_leaves_no_trace_of_its_edits(client, palace, shop, work):
    work("a", "The basket is slow.", 0, "layoffs.py")
    client.forget(source=shop.with_name("logs") / "a.jsonl", purge=True)
    client.mine(shop.with_name("logs"))
    assert b"layoffs" not in b"".join(files_under(palace.paths.data).values())
