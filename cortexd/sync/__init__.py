"""Keeps one person's machines in step through a folder that another program carries."""
