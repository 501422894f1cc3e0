"""Promise: an upgrade mends what an earlier release stored. scripts/build_leaky_fixture.py made the palace."""

import shutil
from contextlib import closing

import pytest

from cortexd.common.file_lock import exclusively
from cortexd.common.paths import PalacePaths
from cortexd.mcp.results import as_text
from cortexd.store.backups.repository import BackupRepository
from cortexd.upgrade import cleanup
from scripts.build_leaky_fixture import BLOG, FILES, FIXTURE, SHOP, TALK, WORKSHOP
from support.harness import Cortex, write
from support.in_process import LocalClient, open_palace, told_in
from support.secret_forms import on_disk

TAKEN = ["01envrcL", "composelett", "02fileL", "03gossipL", "04promptL", "05fixL", "narwhal"]
BY_HAND = ["06handL", "07taughtL"]
WRONG = ["yarn", "no-verify", "JSON", "MongoDB"]


@pytest.fixture
def home(tmp_path):
    """With the files that it was made of, in the place that it names."""
    with exclusively(PalacePaths(lock := tmp_path.parent.parent / "leaky"), str(lock / "lock")):
        shutil.rmtree(WORKSHOP, ignore_errors=True)
        shutil.copytree(FIXTURE / "talk", TALK)
        for name, text in FILES.items():
            write(WORKSHOP / name, text)
        yield shutil.copytree(FIXTURE / "palace", tmp_path / "palace")
        shutil.rmtree(WORKSHOP)


def assert_tells_nothing_wrong(client):
    prompts = [
        "do we use yarn or pnpm?",
        "may I commit with no-verify?",
        "carts in MongoDB",
        "answer with a line of JSON",
    ]
    told = "".join(client.context(prompt, cwd=SHOP)["text"] for prompt in prompts)
    assert [word for word in [*WRONG, *BY_HAND] if word in told] == []
    assert all(words in told for words in ("always use pnpm", "carts in Postgres", "Reach staging"))
    offered = [str(client.fix(error, cwd=SHOP)) for error in ("KeyError: 'DB_URL'", "npm ERR! code ECONNRESET")]
    assert ("create database" in offered[0], "aardwolf" in offered[0], "reset" in offered[1]) == (True, False, False)
    assert "create database" not in str(client.fix("KeyError: 'DB_URL'", cwd=BLOG))
    assert client.fix("ModuleNotFoundError: No module named 'yaml'", cwd=BLOG)["matches"]
    assert "[REDACTED]" in client.fix("NOAUTH Authentication required", cwd=SHOP)["matches"][0]["fix"]


def test_the_fixture_holds_what_is_to_be_mended(home):
    assert on_disk(home / "backups", TAKEN + BY_HAND) == TAKEN + BY_HAND
    assert all(f"{word}" in (FIXTURE / "export.jsonl").read_text() for word in WRONG)


def test_a_daemon_mends_it_and_says_so_once(home, model_folder):
    with Cortex(home) as cortex:
        client = cortex.start().client
        notices = "\n".join(client.status()["notices"])
        assert all(f"{SHOP}/{name}" in notices for name in (".envrc", "compose.yml", "setup.md"))
        assert (f"{TALK}/own.jsonl" in notices, "Replace" in notices, notices.count("--purge")) == (True, True, 2)
        start = {"hook_event_name": "SessionStart", "cwd": str(SHOP)}
        starts = [client.hook(start | {"session_id": name})["text"] for name in "ab"]
        assert ["upgrade-report.txt" in text for text in starts] == [True, False]
        assert on_disk(home, TAKEN + BY_HAND) == BY_HAND
        assert_tells_nothing_wrong(client)
        [kept] = [one for one in client.memory_list()["results"] if "Reach staging" in one["title"]]
        assert (f"cortex forget {kept['id']} --purge" in notices, BY_HAND[0] in kept["title"]) == (True, True)
        assert BY_HAND[0] not in as_text(client.search("reach staging"))
        cortex.stop()
        client = cortex.start().client
        assert "upgrade" not in str(client.status()["notices"])
        assert (client.backup_verify()["ok"], client.health()["ok"]) == (True, True)


def test_nothing_comes_back_by_reading_again_or_rolling_back(home):
    with closing(open_palace(home)) as palace:
        cleanup.clean_up_if_due(palace)
        client = LocalClient(palace)
        before = client.list(stale=True)["total"]
        client.remine(full=True)
        assert (client.list(stale=True)["total"], client.search("gossip")["results"]) == (before, [])
        client.rollback(next(one.id for one in palace.backups.readable() if one.store_format == 6))
        assert_tells_nothing_wrong(client)
        assert on_disk(home, TAKEN) == []


def test_mending_that_was_cut_short_goes_on(home, monkeypatch):
    reissue = BackupRepository.reissue

    def once(*arguments):
        reissue(*arguments)
        raise KeyboardInterrupt

    with closing(open_palace(home)) as palace, monkeypatch.context() as patch:
        patch.setattr(BackupRepository, "reissue", once)
        with pytest.raises(KeyboardInterrupt):
            cleanup.clean_up_if_due(palace)
    with closing(open_palace(home)) as palace:
        cleanup.clean_up_if_due(palace)
        assert on_disk(home, TAKEN) == []
        assert_tells_nothing_wrong(LocalClient(palace))


def test_an_export_of_that_time_brings_no_secret_and_no_pasted_rule(palace, client):
    client.import_(FIXTURE / "export.jsonl")
    told = told_in(palace, SHOP, "do we use yarn or pnpm?", "may I commit with no-verify?")
    assert ("always use pnpm" in told, "yarn" in told, "no-verify" in told) == (True, False, False)
    assert on_disk(palace.paths.data, TAKEN[:-1]) == []
