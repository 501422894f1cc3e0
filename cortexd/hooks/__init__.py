"""`cortex hook`. Agents run it on every prompt and command, so it imports next to nothing until something is wrong."""

REFUSED_FOR_GOOD = ("invalid", "too_large", "internal")
"""An event that the daemon refuses for one of these reasons is not kept for a retry."""
