"""Cron lines with cron's own meaning, on APScheduler's triggers."""

import re
import time
from datetime import datetime, tzinfo

import tzlocal
from apscheduler.triggers.cron import CronTrigger

_WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def follow_time_zone() -> None:
    """Reloads the local time zone. Python and tzlocal keep the one they started in, and a laptop travels."""
    time.tzset()
    tzlocal.reload_localzone()


def _weekday_names(field: str) -> str:
    """Cron's weekday field as names. APScheduler counts from Monday, and has no day 7."""
    for number, name in enumerate(_WEEKDAYS):
        field = field.replace(name, str(number))
    days: set[int] = set()
    for part in field.replace("*", "0-6").split(","):
        match = re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/([1-7]))?", part)
        if match is None:
            raise ValueError(f"{part!r} is not a weekday (0 to 7, or sun to sat)")
        first, last = int(match[1]), int(match[2] or (7 if match[3] else match[1]))
        days.update(range(first, last + (8 if last < first else 1), int(match[3] or 1)))
    return ",".join(sorted({_WEEKDAYS[day % 7] for day in days}))


class Cron:
    def __init__(self, line: str, zone: tzinfo | None = None) -> None:
        """Parses a cron line, in local time unless `zone` is given. Raises ValueError for a bad line."""
        fields = _SHORTHANDS.get(line.strip(), line).lower().split()
        if len(fields) != 5:
            raise ValueError("a cron line has five fields: minute, hour, day, month and weekday")
        minute, hour, day, month, weekday = fields
        names = _weekday_names(weekday)
        # With both a day and a weekday, cron runs on either. APScheduler would wait for both.
        either = not day.startswith("*") and not weekday.startswith("*")
        self._triggers = [
            CronTrigger(minute=minute, hour=hour, day=days, month=month, day_of_week=weekdays, timezone=zone)
            for days, weekdays in ([(day, "*"), ("*", names)] if either else [(day, names)])
        ]

    def next_after(self, moment: float) -> int | None:
        zone = self._triggers[0].timezone
        wall_clock = datetime.fromtimestamp(moment, zone).replace(tzinfo=None)
        while True:
            start = datetime.fromtimestamp(int(moment) + 1, zone)
            times = [due for trigger in self._triggers if (due := trigger.get_next_fire_time(None, start))]
            if not times:
                return None
            first = min(times, key=datetime.timestamp)
            if first.replace(tzinfo=None) > wall_clock:
                return int(first.timestamp())
            # The clocks went back, and this time of day has been run already.
            moment = max(first.timestamp(), moment + 60)
