"""Reads shell lines: their commands, what those start in turn, and what they do. No I/O."""
