"""`cortex hook`. Agents run it on every prompt and command, so it imports next to nothing until something is wrong."""
