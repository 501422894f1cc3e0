"""Reads and saves what setup edits: a file, a link or the user's crontab."""

import os
import subprocess
from dataclasses import dataclass
from typing import Protocol

from cortexd.common.limits import MAX_SETTINGS_BYTES
from cortexd.common.text_file import TextFile
from cortexd.install.edit import LeftAloneError, SettingsEdit


class EditTarget(Protocol):
    @property
    def text(self) -> str | None:
        """The content, or None if the target does not exist."""

    def check_writable(self) -> None: ...

    def save(self, text: str | None) -> None: ...


def read(edit: SettingsEdit) -> EditTarget:
    if edit.kind == "cron":
        return _Crontab.read()
    if edit.kind == "link":
        is_link = os.path.islink(edit.path)
        return _LinkTarget(edit.path, os.readlink(edit.path) if is_link else "" if os.path.exists(edit.path) else None)
    # Agents come to keep keys in their settings.
    return _FileTarget(TextFile.read(edit.path, MAX_SETTINGS_BYTES), 0o644 if edit.kind == "file" else 0o600)


@dataclass(frozen=True)
class _FileTarget:
    file: TextFile
    mode_if_new: int

    @property
    def text(self) -> str | None:
        return None if self.file.content is None else self.file.text

    def check_writable(self) -> None:
        if os.path.isdir(os.path.dirname(self.file.path)):  # or else setup makes it
            self.file.check_writable()

    def save(self, text: str | None) -> None:
        if text is None:
            os.unlink(self.file.path)
        else:
            self.file.save(text, self.mode_if_new)


@dataclass(frozen=True)
class _LinkTarget:
    path: str
    text: str | None

    def check_writable(self) -> None:
        pass

    def save(self, text: str | None) -> None:
        if text is None:
            os.unlink(self.path)
        else:
            os.symlink(text, self.path)


def _crontab(option: str, content: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    # Debian's would list a header of its own with CRONTAB_NOHEADER=N.
    environment = {**os.environ, "LC_ALL": "C", "CRONTAB_NOHEADER": "Y"}
    try:
        return subprocess.run(["crontab", option], input=content, capture_output=True, env=environment, timeout=60)
    except (OSError, subprocess.SubprocessError) as error:
        cause = getattr(error, "strerror", None) or "it does not answer"
        raise LeftAloneError(f"`crontab` cannot be run: {cause}. Install cron, or choose another --service") from error


def _refusal(done: subprocess.CompletedProcess[bytes]) -> LeftAloneError:
    said = " ".join(done.stderr.decode(errors="replace").split()).rstrip(".")
    return LeftAloneError(f"`{' '.join(done.args)}` failed: {said or f'exit status {done.returncode}'}")


@dataclass(frozen=True)
class _Crontab:
    text: str | None

    @classmethod
    def read(cls) -> "_Crontab":
        """Reads the crontab. One that cannot be listed raises, or it would be taken for empty and replaced."""
        done = _crontab("-l")
        if not done.returncode:
            return cls(done.stdout.decode(errors="surrogateescape"))
        if b"no crontab" in done.stderr.lower() or (b"can't open" in done.stderr and b"No such file" in done.stderr):
            return cls(None)
        raise _refusal(done)

    def check_writable(self) -> None:
        pass

    def save(self, text: str | None) -> None:
        done = _crontab("-r") if text is None else _crontab("-", text.encode(errors="surrogateescape"))
        if done.returncode:
            raise _refusal(done)
