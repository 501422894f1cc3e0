"""Files that are all ours, and our lines in a crontab. No I/O."""

import re

from cortexd.install.edit import Before, LeftAloneError, SettingsEdit

_SCHEDULE = re.compile(r"\s*(?:@\w+|(?:[\w*,/~-]+\s+){4}[\w*,/~-]+)\s+")


class WholeFile:
    """Edits a file that is all ours. Once the user has edited it, it is theirs."""

    def is_in_place(self, edit: SettingsEdit, text: str | None) -> bool:
        return text is not None

    def add(self, edit: SettingsEdit, text: str | None) -> tuple[str | None, Before]:
        if text not in (None, edit.value):
            raise LeftAloneError("it is yours, or you have edited it. To get ours, move it away and try again")
        return edit.value, {"was_there": text is not None}

    def take_back(self, edit: SettingsEdit, before: Before, text: str | None) -> str | None:
        return None if text == edit.value and not before["was_there"] else text


def _job(line: str) -> str:
    """A cron line without its schedule, which the user may have changed."""
    schedule = _SCHEDULE.match(line)
    return line[schedule.end() if schedule else 0 :].strip()


def _is_ours(edit: SettingsEdit, line: str) -> bool:
    return _job(line) in map(_job, edit.value)


class CronLines:
    def is_in_place(self, edit: SettingsEdit, text: str | None) -> bool:
        jobs = set(map(_job, (text or "").split("\n")))
        return all(_job(line) in jobs for line in edit.value if not line.startswith("#"))

    def add(self, edit: SettingsEdit, text: str | None) -> tuple[str | None, Before]:
        if any(_is_ours(edit, line) for line in (text or "").split("\n")):
            raise LeftAloneError("it has lines for cortexd that this setup did not add. Remove them first")
        lacks_an_end = bool(text and not text.endswith("\n"))
        added = "\n" * lacks_an_end + "".join(f"{line}\n" for line in edit.value)
        return (text or "") + added, {"is_new": text is None, "lacked_an_end": lacks_an_end}

    def take_back(self, edit: SettingsEdit, before: Before, text: str | None) -> str | None:
        if text is None:
            return None
        kept = "\n".join(line for line in text.split("\n") if not _is_ours(edit, line))
        if before["lacked_an_end"] and text.endswith(f"{edit.value[-1]}\n"):
            return kept.removesuffix("\n")
        return None if before["is_new"] and not kept else kept
