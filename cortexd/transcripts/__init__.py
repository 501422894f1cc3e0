"""Reads transcripts into turns. A transcript is only ever added to, and the palace keeps it once its agent deletes
it."""
