"""Tells what cured an error: a step, an edit, or another command. No I/O."""
