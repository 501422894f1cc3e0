"""SQLite, the one source of truth."""
