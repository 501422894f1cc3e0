"""Transcripts. Unlike a document, one is only ever added to: its agent deletes it, and the palace has the last copy."""
