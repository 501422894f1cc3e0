"""Promise: a run can be previewed, repeated, taken back and killed, and the palace stays sound."""

import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexd import Client, CortexError
from cortexd.common.dates import DAY
from cortexd.common.settings import DmnSettings, Settings
from cortexd.store import rows
from support.harness import eventually, files_under, paragraphs, write
from support.in_process import DECIDED, Clock, LocalClient, content, history, run_dmn, scratch_palace
from support.transcripts import claude, lines

TEXTS = st.sampled_from(
    [
        "The CartService retries 3 times.",
        "the CartService retries 3 times",
        "The CartService retries 5 times.",
        "Hello.",
    ]
)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["add", "file", "say", "component", "forget", "undo", "night", "purge", "back"]), TEXTS),
    st.tuples(st.just("wait"), st.sampled_from([1, 100])),
)


def take(step, value, palace, folder, clock):
    client = LocalClient(palace)
    clock.now += value * DAY if step == "wait" else 60
    newest = [drawer["id"] for drawer in client.list(limit=1, stale=True)["results"]]
    turn = claude("user", "No, use pnpm, not npm.", int(clock.now) % 10**6, sessionId=str(clock.now))
    steps = {
        "add": lambda: client.add(value, wing="w"),
        "file": lambda: client.mine(write(folder / "a.md", f"{value}\n\n# Next\n\n{value}"), wing="w"),
        "say": lambda: client.mine(write(folder / f"{clock.now}.jsonl", lines(turn)), wing="w"),
        "component": lambda: client.memory_add("component", "CartService", wing="w"),
        "forget": lambda: newest and client.forget(newest[0]),
        "purge": lambda: newest and client.forget(newest[0], purge=True),
        "undo": client.undo,
        "back": client.rollback,
        "night": lambda: both(palace),
        "wait": lambda: None,
    }
    try:
        steps[step]()
    except CortexError as error:
        assert error.reason in ("not_found", "conflict"), error  # noqa: PT017


def both(palace, **options):
    jobs = [
        job for name in ("nightly", "weekly") for job in LocalClient(palace).dmn_run(name, **options)["runs"][0]["jobs"]
    ]
    assert all(job["ok"] for job in jobs), jobs
    return jobs


def changed(jobs):
    return {job["job"]: job["changed"] for job in jobs if job["job"] in ("consolidate", "patterns", "decay")}


@settings(max_examples=30)
@given(st.lists(STEPS, min_size=5, max_size=14))
def test_a_run_does_what_its_dry_run_says_once_and_can_be_undone(steps):
    clock = Clock()
    with scratch_palace(clock) as (palace, folder):
        palace.configure(Settings(dmn=DmnSettings(skip=("health", "prune"))))
        for step in steps:
            take(*step, palace, folder, clock)
        # Occurrences follow the transcripts, as mining does.
        tables = [table for table in DECIDED if table not in ("occurrences", "sources")]
        before, saved = (content(palace), history(palace)), files_under(palace.paths.backups)
        decided, planned = content(palace, tables), both(palace, dry_run=True)
        assert ((content(palace), history(palace)), files_under(palace.paths.backups)) == (before, saved)

        done = both(palace)
        assert changed(planned)["patterns"] == changed(done)["patterns"]
        assert changed(planned)["consolidate"] == changed(done)["consolidate"]
        after = content(palace), history(palace), files_under(palace.paths.reports)
        assert not any(job["changed"] for job in both(palace))
        assert (content(palace), history(palace), files_under(palace.paths.reports)) == after

        for operation in reversed([operation for job in done for operation in job["operations"]]):
            LocalClient(palace).undo(operation)
        assert content(palace, tables) == decided


@settings(max_examples=20)
@given(st.lists(st.lists(STEPS, max_size=4), min_size=3, max_size=6))
def test_a_backup_that_compares_only_what_changed_holds_the_whole_store(days):
    clock = Clock()
    with scratch_palace(clock) as (palace, folder):
        palace.configure(Settings(dmn=DmnSettings(skip=("health",))))
        client = LocalClient(palace)
        client.mine(write(folder / "bulk.md", paragraphs(150)))  # so that differences are worth their while
        for steps in days:
            for step in steps:
                take(*step, palace, folder, clock)
            client.get(client.add("Something new.")["id"])
            run_dmn(palace, "backup")
            saved = (row for row in palace.backups.rows(palace.backups.newest_good()) if "runs" not in row.table)
            with palace.store.read() as db:
                assert list(saved) == [row for row in rows.read(db) if "runs" not in row.table]


def test_the_nightly_backup_reads_only_the_rows_that_changed(palace, client, read, monkeypatch):
    read("bulk.md", paragraphs(150))
    run_dmn(palace, "backup")
    seen, difference = [], rows.difference
    monkeypatch.setattr(rows, "difference", lambda old, new: difference(old, (seen.append(row) or row for row in new)))
    for text in ("One.", "Two."):
        client.add(text)
        run_dmn(palace, "backup")
    assert [row.fields["text"] for row in seen if row.table == "drawers"] == ["One.", "One.", "Two."]


def test_without_a_backup_no_job_changes_memories(palace, client):
    for _ in range(2):
        client.add("Twice.")
    write(Path(palace.paths.backups), "in the way")
    before, jobs = content(palace), run_dmn(palace, "nightly")
    assert (content(palace), jobs["backup"]["ok"], jobs["audit"]["ok"]) == (before, False, True)
    assert "backup failed" in jobs["consolidate"]["summary"]


def test_a_night_is_rolled_back_to_its_own_backup_and_can_be_run_again(palace, client):
    for _ in range(2):
        client.add("Twice.")
    before = content(palace)
    run_dmn(palace, "nightly")
    client.rollback(client.backup_list()["backups"][0]["id"])
    assert content(palace) == before
    assert run_dmn(palace, "nightly")["consolidate"]["changed"] == 2


@pytest.mark.parametrize(("end", "pauses"), [(signal.SIGKILL, (0, 0.1)), (signal.SIGTERM, (0,))], ids=["kill", "stop"])
def test_a_run_that_is_cut_short_leaves_a_sound_palace_and_the_next_finishes(cortex, notes, end, pauses):
    for number in range(20):
        write(notes / f"{number}.md", "# Cart\n\n" + paragraphs(25))
    cortex.client.watch(notes)
    texts = cortex.texts()

    def run():
        with Client(cortex.home, autostart=False) as client, suppress(CortexError):
            while True:
                client.dmn_run("nightly")

    def cuts_a_run(pause):
        with ThreadPoolExecutor() as pool:
            running = pool.submit(run)
            eventually(lambda: cortex.client.dmn_status()["running"] not in (None, "backup", "remine"))
            assert cortex.client.search("topic 7")["results"]
            time.sleep(pause)
            cortex.process.send_signal(end)
            assert cortex.process.wait(30) == (0 if end == signal.SIGTERM else -end)
            running.result()
        assert cortex.start().client.health()["ok"]
        return cortex.client.dmn_status()["runs"][0]["finished_at"] is None

    for pause in pauses:
        # The signal may come between two runs, or in the last job, which a stop lets finish. Then try again.
        assert any(cuts_a_run(pause) for _ in range(30))
    assert "(cut short)" in cortex.run("dmn", "status").stdout
    assert cortex.json("dmn", "run", "nightly")["ok"]
    assert (cortex.texts(), cortex.top("topic number 7")["copies"]) == (texts, 20)


def test_the_commands(shared):
    for text in ("Deploy on Tuesdays.", "deploy on tuesdays"):
        shared.client.add(text, wing="w")
    assert "Would fold 2 drawers into 1 result" in shared.run("dmn", "run", "nightly", "--dry-run").stdout
    assert (shared.json("dmn", "status")["runs"], shared.json("backup", "list")["backups"]) == ([], [])
    assert "preview" in shared.run("report").stderr
    assert "cortex undo " in shared.run("dmn", "run", "consolidate").stdout
    assert "also: " in shared.run("search", "deploy").stdout
    assert len(shared.json("search", "deploy", "--no-fold")["results"]) == 2
    assert shared.json("dmn", "run", "weekly")["ok"]
    assert "Nothing waits for you." in shared.run("report").stdout
    assert shared.json("report")["week"] in shared.run("report", "--list").stdout
    assert "Every check passed" in shared.run("dmn").stdout
    for arguments in (("run",), ("run", "nightly", "--due"), ("run", "nighty")):
        done = shared.run("dmn", *arguments, "--json")
        assert (done.returncode, "nightly" in json.loads(done.stdout)["error"]["message"]) == (2, True)
