"""Decides which backups have expired. No I/O."""

from collections.abc import Sequence

from cortexd.common.settings import RetentionSettings
from cortexd.store.backups.manifest import BackupManifest


def expired(
    backups: Sequence[BackupManifest], last_good: BackupManifest | None, limits: RetentionSettings, oldest_kept: float
) -> list[BackupManifest]:
    """The expired backups. Both lists run newest first, so that no backup outlives its base, even in a crash."""
    if last_good is None:
        return []  # a damaged backup is then better than none
    automatic = [backup for backup in backups if backup.trigger != "manual"]
    recent = [backup for backup in automatic if backup.created_at.timestamp() > oldest_kept]
    last_of_day = {backup.created_at.astimezone().date(): backup for backup in reversed(recent)}
    kept = [
        last_good,
        *(backup for backup in backups if backup.trigger == "manual"),
        *automatic[: limits.keep_last],
        *last_of_day.values(),
        *(backup for backup in recent if backup.trigger == "rollback"),  # the only copy of what was rolled back
    ]
    needed = {backup_id for backup in kept for backup_id in (backup.id, backup.base)}
    return [backup for backup in automatic if backup.id not in needed]
