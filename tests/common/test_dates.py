from datetime import datetime

import pytest

from cortexd.common.dates import find_day, find_period, iso, parse_period
from cortexd.common.errors import CortexError

NOW = datetime(2026, 6, 17, 12).astimezone().timestamp()  # a Wednesday


def days(period):
    return period and f"{iso(period.start)[:10]} {iso(period.end)[:10]}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2025", "2025-01-01 2026-01-01"),
        ("2025-12", "2025-12-01 2026-01-01"),
        ("2026-03-04", "2026-03-04 2026-03-05"),
        ("March 2026", "2026-03-01 2026-04-01"),
        ("august", "2025-08-01 2025-09-01"),
        ("4th March 2026", "2026-03-04 2026-03-05"),
        ("Mar 4, 2026", "2026-03-04 2026-03-05"),
        ("25/03/2026", "2026-03-25 2026-03-26"),
        (" Yesterday ", "2026-06-16 2026-06-17"),
        ("last week", "2026-06-08 2026-06-15"),
        ("last monday", "2026-06-15 2026-06-16"),
        ("3 days ago", "2026-06-14 2026-06-15"),
        ("7d", "2026-06-10 2026-06-18"),
    ],
)
def test_dates_as_people_write_them(text, expected):
    assert days(parse_period(text, NOW)) == expected


def test_a_timestamp_keeps_its_zone():
    assert parse_period("2026-01-01T02:00:00+02:00", NOW) == parse_period("2026-01-01 00:00Z", NOW)


def test_an_ambiguous_date_is_refused_with_both_readings():
    with pytest.raises(CortexError, match="2026-03-04 or 2026-04-03"):
        parse_period("03/04/2026", NOW)


@pytest.mark.parametrize("text", ["soon", "2026-02-31", "2026-13", "31/31/2026", "2026-01-01T25:00", "0001-01-01"])
def test_what_is_no_date_is_refused_with_examples(text):
    with pytest.raises(CortexError, match="Write it like"):
        parse_period(text, NOW)


def test_a_question_names_a_period_only_when_it_speaks_of_time():
    assert days(find_period("What did we ship in March?", NOW)) == "2026-03-01 2026-04-01"
    for question in ("May I march on?", "port 2024 is closed", "the last day of a trial"):
        assert find_period(question, NOW) is None


def test_file_names_need_a_whole_date():
    assert days(find_day("standup_2026-03-04-notes.md")) == "2026-03-04 2026-03-05"
    assert find_day("report-2026.md") is None
