"""Reads the commits of the repositories in a source."""
