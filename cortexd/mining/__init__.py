"""Scans a source's files into drawers: walking, ignoring, reading and saving."""
