"""Dates as people write them. Each names a period, from its start up to but not including its end."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex

DAY = 86_400
_EARLIEST_STORED = -25_568 * DAY  # the start of 1900 in any time zone


class Period(NamedTuple):
    start: int
    end: int


def iso(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="seconds")


def iso_or_none(timestamp: float | None) -> str | None:
    return None if timestamp is None else iso(timestamp)


def utc(timestamp: float | None) -> str | None:
    return None if timestamp is None else datetime.fromtimestamp(timestamp, UTC).isoformat()


def shortest(timestamp: float) -> str:
    """Formats a moment, leaving out the time if it is midnight."""
    whole = iso(timestamp)
    return whole[:10] if whole[11:19] == "00:00:00" else whole


def start_of_day(timestamp: float) -> int:
    return _unit_around(datetime.fromtimestamp(timestamp).astimezone().date(), "day").start


_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_UNIT = r"(?P<unit>day|week|month|year)"
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"

_Fields = dict[str, str]


def _days(first: date, after_last: date) -> Period:
    return Period(*(int(datetime.combine(day, time()).timestamp()) for day in (first, after_last)))


def _unit_around(day: date, unit: str, back: int = 0) -> Period:
    """The calendar day, week, month or year that lies `back` units before the one holding `day`."""
    if unit == "year":
        return _days(date(day.year - back, 1, 1), date(day.year - back + 1, 1, 1))
    if unit == "month":
        index = day.year * 12 + day.month - 1 - back
        return _days(*(date(month // 12, month % 12 + 1, 1) for month in (index, index + 1)))
    length = 7 if unit == "week" else 1
    first = day - timedelta(days=back * length + (day.weekday() if unit == "week" else 0))
    return _days(first, first + timedelta(days=length))


def _calendar(fields: _Fields, today: date) -> Period:
    name = fields.get("month", "1")
    month = int(name) if name.isdecimal() else _MONTHS.index(name[:3]) + 1
    day = int(fields.get("day", 1))
    latest_year = today.year - ((month, day) > (today.month, today.day))
    unit = next(unit for unit in ("day", "month", "year") if unit in fields)
    return _unit_around(date(int(fields.get("year", latest_year)), month, day), unit)


def _in_either_order(fields: _Fields, today: date) -> Period:
    month, day = sorted([int(fields["first"]), int(fields["second"])])
    if month != day <= 12:
        raise ValueError("it is ambiguous")
    return _unit_around(date(int(fields["year"]), month, day), "day")


def _count(fields: _Fields) -> int:
    return _COUNTS.get(fields.get("count", "a")) or int(fields["count"])


def _ago(fields: _Fields, today: date) -> Period:
    return _unit_around(today, fields["unit"], _count(fields))


def _recent(fields: _Fields, today: date) -> Period:
    days = _count(fields) * {"d": 1, "w": 7, "m": 30, "y": 365}[fields["unit"][0]]
    return _days(today - timedelta(days=days), today + timedelta(days=1))


def _named(fields: _Fields, today: date) -> Period:
    back = {"last": 1, "yesterday": 1, "next": -1, "tomorrow": -1}.get(fields["which"], 0)
    return _unit_around(today, fields.get("unit", "day"), back)


def _weekday(fields: _Fields, today: date) -> Period:
    return _unit_around(today, "day", (today.weekday() - _WEEKDAYS.index(fields["weekday"])) % 7 or 7)


_Form = tuple[re.Pattern[str], Callable[[_Fields, date], Period]]


def _forms(*forms: tuple[str, Callable[[_Fields, date], Period]]) -> list[_Form]:
    return [(regex(rf"(?<![^\W_])(?:{form})(?![^\W_])", re.ASCII), read) for form, read in forms]


_FULL_DAYS = _forms(
    (rf"{_YEAR}[-/._](?P<month>\d\d?)[-/._](?P<day>\d\d?)(?:t\d\d)?", _calendar),
    (rf"{_DAY}(?:\.? (?:of )?|[-_]?){_MONTH},?[-_ ]?{_YEAR}", _calendar),
    (rf"{_MONTH}[-_ ]{_DAY}(?:, ?|[-_ ]){_YEAR}", _calendar),
    (rf"{_YEAR}[-_ ]{_MONTH}[-_ ]{_DAY}", _calendar),
    (rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?(?=[日일号])", _calendar),
    (rf"(?<!\d[-/._])(?P<first>\d\d?)(?P<joint>[-/._])(?P<second>\d\d?)(?P=joint){_YEAR}", _in_either_order),
)
_IN_A_SENTENCE = _FULL_DAYS + _forms(
    (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
    (rf"{_YEAR}-(?P<month>\d\d)", _calendar),
    (rf"on {_DAY} (?:of )?{_MONTH}", _calendar),
    (rf"on {_MONTH} {_DAY}", _calendar),
    (rf"(?:in|during|last) {_MONTH}", _calendar),
    (rf"(?:in|during) {_YEAR}", _calendar),
    (rf"{_COUNT} {_UNIT}s? ago", _ago),
    (rf"(?:last|past) {_COUNT} {_UNIT}s?", _recent),
    (rf"past {_UNIT}", _recent),
    (rf"(?P<which>this|(?<!the )last) {_UNIT}", _named),
    (r"(?P<which>today|yesterday)", _named),
    (rf"(?:on|last) (?P<weekday>{'|'.join(_WEEKDAYS)})", _weekday),
)
_ALONE = _IN_A_SENTENCE + _forms(
    (r"(?P<count>\d{1,4}) ?(?P<unit>[dwy])", _recent),
    (r"(?P<which>tomorrow)", _named),
    (rf"(?P<which>next) {_UNIT}", _named),
)
_DAY_AND_MONTH = regex(r"(\d\d?)[/.-](\d\d?)[/.-](\d{4})")


def _first_reading(forms: list[_Form], text: str, now: float, *, whole: bool = False) -> Period | None:
    for pattern, read in forms:
        if match := (pattern.fullmatch if whole else pattern.search)(text):
            try:
                return read(match.groupdict(), datetime.fromtimestamp(now).astimezone().date())
            except (ValueError, OverflowError):  # 31 February
                return None
    return None


def find_period(sentence: str, now: float) -> Period | None:
    """The period that a question mentions, such as "last week" or "in March"."""
    return _first_reading(_IN_A_SENTENCE, sentence.lower(), now)


def find_day(text: str) -> Period | None:
    """A complete, unambiguous date in a file name or heading."""
    return _first_reading(_FULL_DAYS, text.lower(), 0)


def parse_period(text: str, now: float) -> Period:
    """A date that was given on its own. A timestamp is a period of one second."""
    words = " ".join(text.lower().split())
    if match := _DAY_AND_MONTH.fullmatch(words):
        words = _only_reading(text, *map(int, match.groups()))
    try:
        if words == "now" or re.match(r"(?:19|20)\d\d-\d\d-\d\d[t ]\d", words):
            moment = int(now if words == "now" else datetime.fromisoformat(words.upper()).timestamp())
            return Period(moment, moment + 1)
    except ValueError:
        pass
    for spelling in (words, f"in {words}", f"on {words}"):
        if period := _first_reading(_ALONE, spelling, now, whole=True):
            return period
    raise CortexError(
        "invalid",
        f"Cannot read the date {text!r}. Write it like 2026, 2026-03, 2026-03-04, 2026-03-04T15:30, "
        "'March 2026', yesterday, 'last week' or '3 days ago'. Years run from 1900 to 2099.",
    )


def parse_moment(text: str, now: float) -> int:
    """The start of a date that is to be stored."""
    moment = parse_period(text, now).start
    if moment < _EARLIEST_STORED:
        raise CortexError("invalid", f"The date {text!r} lies before 1900. Give a later one.")
    return moment


def parse_range(since: str | None, until: str | None, now: float) -> tuple[int | None, int | None]:
    """The start of `since` and the end of `until`."""
    start = parse_period(since, now).start if since else None
    end = parse_period(until, now).end if until else None
    if start is not None and end is not None and end <= start:
        raise CortexError("invalid", f"until ({until}) is before since ({since}). Swap them.")
    return start, end


def _only_reading(text: str, first: int, second: int, year: int) -> str:
    readings = sorted({f"{year}-{m:02}-{d:02}" for m, d in ((first, second), (second, first)) if m <= 12})
    if len(readings) > 1:
        raise CortexError("invalid", f"The date {text} is ambiguous. Write {' or '.join(readings)}.")
    return readings[0] if readings else text
