"""A backup's manifest, and the only way to the files that it names."""

import hashlib
import json
import os
import stat
from io import BufferedReader
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError, model_validator

from cortexd.common.atomic_write import write_atomically
from cortexd.common.errors import CortexError, check_format
from cortexd.common.lazy_regex import regex

BACKUP_FORMAT = 1
MANIFEST = "manifest.json"
SCHEMA = "schema.sql"
ROWS_SUFFIX = ".jsonl.gz"
ID = regex(r"^[0-9]{8}T[0-9]{6}\.[0-9]{3}Z$")
_MAX_BYTES = 2**20

_Id = Annotated[str, Field(pattern=ID.pattern)]


class BackupFile(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    path: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]
    """A bare file name, so that it cannot lead out of the folder."""
    change: Literal["created", "modified", "deleted"]
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    size: Annotated[int, Field(ge=0)]


class BackupManifest(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    format: Annotated[int, Field(ge=1)]
    version: str
    id: _Id
    created_at: AwareDatetime
    trigger: str
    note: str | None
    store_format: Annotated[int, Field(ge=1)]
    revision: str | None
    last_operation: str | None
    base: _Id | None
    reissued_at: AwareDatetime | None
    files: list[BackupFile]

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        names = [file.path for file in self.present]
        if sum(name.endswith(ROWS_SUFFIX) for name in names) != 1 or (SCHEMA in names) != (self.base is None):
            raise ValueError("it does not list the files of a backup")
        return self

    @property
    def present(self) -> list[BackupFile]:
        return [file for file in self.files if file.change != "deleted"]

    @property
    def rows_file(self) -> BackupFile:
        return next(file for file in self.present if file.path.endswith(ROWS_SUFFIX))

    @property
    def size(self) -> int:
        return sum(file.size for file in self.present)

    def save(self, folder: str) -> None:
        write_atomically(os.path.join(folder, MANIFEST), self.model_dump_json(indent=2).encode() + b"\n")


class BadBackupError(CortexError):
    def __init__(self, folder: str, cause: str) -> None:
        self.cause = cause
        super().__init__(
            "damaged",
            f"The backup {os.path.basename(folder)} is damaged: {cause}. Nothing was changed. "
            "`cortex backup verify` shows which ones are good.",
        )


def open_inside(folder: str, name: str) -> BufferedReader:
    """Opens a backup's file. A link or a pipe counts as damage, and is neither followed nor waited for."""
    path = os.path.join(folder, name)
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            raise BadBackupError(folder, f"{name} is not a plain file")
    except FileNotFoundError:
        raise BadBackupError(folder, f"{name} is missing") from None
    return open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")


def describe(folder: str, name: str) -> BackupFile:
    with open_inside(folder, name) as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
        return BackupFile(path=name, change="created", sha256=checksum, size=file.tell())


def check_files(folder: str, manifest: BackupManifest) -> None:
    for listed in manifest.present:
        found = describe(folder, listed.path)
        if (found.size, found.sha256) != (listed.size, listed.sha256):
            raise BadBackupError(folder, f"{listed.path} does not match its size and checksum")


def load(folder: str) -> BackupManifest:
    with open_inside(folder, MANIFEST) as file:
        content = file.read(_MAX_BYTES)
    try:
        parsed = json.loads(content)
        if isinstance(parsed, dict) and isinstance(found := parsed.get("format"), int):
            check_format(f"The backup {os.path.basename(folder)}", found, BACKUP_FORMAT)
        manifest = BackupManifest.model_validate_json(json.dumps(parsed))  # again, as JSON: that is how times are read
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "files"
        raise BadBackupError(folder, f"{MANIFEST} has a missing or bad `{field}`") from error
    except (ValueError, RecursionError) as error:
        raise BadBackupError(folder, f"{MANIFEST} is not JSON") from error
    if manifest.id != os.path.basename(folder):
        raise BadBackupError(folder, f"its folder should be named {manifest.id}")
    return manifest
