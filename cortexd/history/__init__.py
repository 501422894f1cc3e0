"""Taking changes back: undo, backups, rollback, and recovery of a damaged store."""
