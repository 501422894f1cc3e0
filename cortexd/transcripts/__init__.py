"""Reads transcripts into turns. They are only ever added to, and the palace keeps those that an agent deletes."""
