"""Promise: a scheduled run is neither skipped nor doubled."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from cortexd.common.dates import DAY
from cortexd.common.instance import running_pid
from cortexd.common.settings import DmnSettings, Settings
from cortexd.dmn import cron, runner, schedules
from cortexd.dmn.cron import Cron
from cortexd.dmn.job import JobOutcome
from support.harness import eventually, write
from support.in_process import LocalClient, run_dmn

HELSINKI = ZoneInfo("Europe/Helsinki")


def runs(line, start, count):
    moment, result = datetime.fromisoformat(start).replace(tzinfo=HELSINKI).timestamp(), []
    for _ in range(count):
        moment = Cron(line, HELSINKI).next_after(moment)
        result.append(datetime.fromtimestamp(moment, HELSINKI))
    return result


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        *((sunday, "Sun Sun Sun") for sunday in ("0", "7", "SUN")),
        ("1-2", "Mon Tue Mon"),
        ("5-7", "Fri Sat Sun"),
        ("fri-sun", "Fri Sat Sun"),
        ("sun-tue", "Mon Tue Sun"),
        ("*/3", "Wed Sat Sun"),
    ],
)
def test_weekdays_have_crons_numbers(field, expected):
    assert " ".join(f"{run:%a}" for run in runs(f"0 6 * * {field}", "2026-06-01", 3)) == expected


def test_day_and_weekday_mean_either():
    assert [run.day for run in runs("0 6 3 * 0", "2026-06-01", 3)] == [3, 7, 14]


@pytest.mark.parametrize(("start", "days"), [("2026-10-24", [24, 25, 26]), ("2026-03-28", [28, 29, 30])])
def test_a_change_of_the_clocks_gives_one_run_a_night(start, days):
    assert [run.day for run in runs("0 3 * * *", start, 3)] == days


@pytest.mark.parametrize("line", ["", "0 3 * *", "61 3 * * *", "0 3 * * 8", "0 3 * * funday"])
def test_a_bad_line_is_refused(line):
    with pytest.raises(ValueError, match=r"."):
        Cron(line)


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        cron.follow_time_zone()

    yield move_to
    monkeypatch.undo()
    cron.follow_time_zone()


@pytest.fixture
def idle_jobs(monkeypatch):
    for job in runner.JOBS:
        monkeypatch.setitem(runner.JOBS, job, lambda _: JobOutcome("Done"))


def ticks(client, clock, hours):
    """The local time and the name of each run, if the daemon looks every ten minutes."""
    started = []
    for _ in range(6 * hours):
        clock.now += 600
        started += [(run["started_at"][5:16], run["name"]) for run in client.dmn_run(due=True)["runs"]]
    return started


def start_at(client, clock, moment):
    clock.now = datetime.fromisoformat(moment).timestamp()
    client.dmn_run(due=True)


@pytest.mark.parametrize("line", ["0 3 * * *", "30 2 * * *", "30 1 * * *", "0 0 * * *"])
@pytest.mark.parametrize(
    ("name", "eve"),
    [
        *(("Europe/Helsinki", eve) for eve in ("2026-03-27", "2026-10-23")),
        *(("America/New_York", eve) for eve in ("2026-03-06", "2026-10-30")),
        *(("America/Santiago", eve) for eve in ("2026-04-03", "2026-09-04")),  # at midnight
    ],
)
def test_daylight_saving_neither_skips_nor_doubles(palace, client, clock, zone, idle_jobs, name, eve, line):
    zone(name)
    palace.configure(Settings(dmn=DmnSettings(nightly=line)))
    start_at(client, clock, f"{eve}T12:00")
    started = ticks(client, clock, 72)
    assert [name for _, name in started].count("weekly") == 1
    nights = [when for when, name in started if name == "nightly"]
    assert len(nights) == len({when[:5] for when in nights}) == 3


@pytest.mark.parametrize("hours", [1, 10, 40])
def test_a_clock_that_is_set_back_doubles_no_night(client, clock, zone, idle_jobs, hours):
    zone("UTC")
    start_at(client, clock, "2026-06-03T03:00")
    clock.now -= hours * 3600
    assert ticks(client, clock, hours + 25) == [("06-04T03:00", "nightly")]


def test_a_clock_that_was_years_ahead_does_not_stop_the_runs(client, clock, zone, idle_jobs):
    zone("UTC")
    start_at(client, clock, "2036-06-03T03:00")
    start_at(client, clock, "2026-06-03T12:00")
    assert ticks(client, clock, 24) == [("06-04T03:00", "nightly")]


def test_the_schedule_follows_a_journey(client, clock, zone, idle_jobs):
    zone("Europe/London")
    start_at(client, clock, "2026-06-03T12:00")
    zone("Asia/Tokyo")
    assert ticks(client, clock, 24) == [("06-04T03:00", "nightly")]


def test_missed_nights_give_one_run_that_catches_up(palace, client, clock, notes, mine, stored):
    mine(write(notes / "a.md", "one").parent, watch=True)
    write(notes / "a.md", "two")
    assert (run_dmn(palace), stored()) == ({}, ["one"])  # a new palace has nothing overdue
    clock.now += 30 * DAY
    assert [(run["name"], run["trigger"]) for run in client.dmn_run(due=True)["runs"]] == [
        ("nightly", "schedule"),
        ("weekly", "schedule"),
    ]
    assert stored() == ["two"]
    write(notes / "a.md", "three")
    assert (run_dmn(palace), stored()) == ({}, ["two"])


def test_one_job_or_a_dry_run_does_not_stand_in_for_the_night(palace, client, clock):
    clock.now += DAY
    client.dmn_run("consolidate")
    assert client.dmn_run(due=True, dry_run=True)["runs"][0]["name"] == "nightly"
    assert "audit" in run_dmn(palace)


def test_a_job_can_be_left_out(palace):
    palace.configure(Settings(dmn=DmnSettings(skip=("decay", "health"))))
    assert list(run_dmn(palace, "weekly")) == ["backup", "report"]
    assert list(run_dmn(palace, "decay")) == ["backup", "decay"]


def test_overdue_and_failed_jobs_show_in_health_and_the_others_still_run(palace, client, clock, monkeypatch):
    def jobs_check():
        checks = LocalClient(palace).services.health()["checks"]
        return next(check for check in checks if check["name"] == "jobs")

    assert jobs_check()["ok"]
    clock.now += 2 * DAY
    assert "has been due" in jobs_check()["detail"]
    with monkeypatch.context() as patch:
        patch.setitem(runner.JOBS, "consolidate", lambda _: 1 / 0)
        jobs = run_dmn(palace)
    assert [name for name, job in jobs.items() if not job["ok"]] == ["consolidate"]
    assert list(jobs) == list(schedules.SCHEDULES["nightly"])
    assert "consolidate failed: cortexd hit a bug (ZeroDivisionError)" in jobs_check()["detail"]
    status = client.dmn_status()
    assert (status["schedules"][0]["last_ok"], status["runs"][0]["ok"]) == (False, False)
    run_dmn(palace, "consolidate")
    assert jobs_check()["ok"]


def test_runs_never_overlap_and_what_was_due_for_all_happens_once(palace, client, clock, idle_jobs, monkeypatch):
    inside, maximum = [], []

    def slow(_):
        inside.append(1)
        time.sleep(0.05)
        maximum.append(len(inside))
        return JobOutcome(str(inside.pop()))

    def ask(name):
        other = LocalClient(palace)
        other.services = client.services
        return other.dmn_run(name, due=not name)["runs"]

    monkeypatch.setitem(runner.JOBS, "consolidate", slow)
    clock.now += DAY
    with ThreadPoolExecutor(6) as pool:
        done = [run["name"] for runs in pool.map(ask, [None, "consolidate"] * 3) for run in runs]
    assert (sorted(done), maximum) == (["consolidate"] * 3 + ["nightly"], [1] * 4)


def test_the_record_of_runs_is_capped_and_still_says_what_is_due(palace, client, clock, monkeypatch):
    monkeypatch.setattr("cortexd.store.runs._KEPT", 3)
    clock.now += 8 * DAY
    run_dmn(palace)
    for _ in range(6):
        run_dmn(palace, "prune")
    assert [run["name"] for run in client.dmn_status(limit=100)["runs"]] == ["prune"] * 3 + ["weekly", "nightly"]
    assert run_dmn(palace) == {}


def test_the_daemon_runs_what_it_missed_while_it_was_off(palace, unstarted):
    palace.close()  # made on the fixed clock, which lies in the past
    status = eventually(lambda: (now := unstarted.json("status"))["dmn"][1]["last_ok"] and now)
    assert status["last_remine"] is not None
    assert [schedule["next_run"][11:16] for schedule in status["dmn"]] == ["03:00", "06:00"]
    assert len(unstarted.json("report", "--list")["reports"]) == 1


def test_cron_runs_what_is_due_and_leaves_the_daemon_as_it_found_it(palace, unstarted):
    palace.close()
    bare = dict.fromkeys(set(os.environ) - {"HOME", "HF_HOME"}) | {"CORTEX_AUTOSTART": "0"}
    done = unstarted.json("dmn", "run", "--due", **bare)
    assert [(run["name"], run["ok"]) for run in done["runs"]] == [("nightly", True), ("weekly", True)]
    assert running_pid(palace.paths) is None
    pid = unstarted.start().process.pid
    assert unstarted.run("dmn", "run", "--due").stdout == "Nothing is due.\n"
    assert unstarted.client.ping()["pid"] == pid
