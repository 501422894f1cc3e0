"""Promise: a scheduled run is neither skipped nor doubled."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from cortexd.common.dates import DAY
from cortexd.dmn import health, schedules
from cortexd.dmn.cron import Cron
from tests.harness import eventually, write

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


def test_missed_nights_give_one_run_that_catches_up(palace, clock, notes, mine, stored):
    mine(write(notes / "a.md", "one").parent, watch=True)
    write(notes / "a.md", "two")
    schedules.run_due(palace)
    assert stored() == ["one"]  # a new palace has nothing overdue
    clock.now += 5 * DAY
    schedules.run_due(palace)
    assert stored() == ["two"]
    write(notes / "a.md", "three")
    schedules.run_due(palace)
    assert stored() == ["two"]


def test_overdue_and_failed_jobs_show_in_health_and_the_others_still_run(palace, clock, monkeypatch):
    def jobs_check():
        checks = health.of_sound_store(palace, watcher_alive=True)["checks"]
        return next(check for check in checks if check["name"] == "jobs")

    ran = []
    monkeypatch.setitem(schedules._JOBS, "nightly", {"bad": lambda _: 1 / 0, "good": lambda _: str(ran.append(1))})
    assert jobs_check()["ok"]
    clock.now += 2 * DAY
    assert "has been due" in jobs_check()["detail"]
    schedules.run_due(palace)
    assert (ran, jobs_check()["ok"]) == ([1], False)
    assert "bad: ZeroDivisionError" in jobs_check()["detail"]


def test_the_daemon_runs_what_it_missed_while_it_was_off(palace, unstarted):
    palace.close()  # made on the fixed clock, which lies in the past
    status = eventually(lambda: (now := unstarted.json("status"))["dmn"][0]["last_ok"] and now)
    assert status["last_remine"] is not None
    assert status["dmn"][0]["next_run"][11:16] == "03:00"
