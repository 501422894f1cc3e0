"""The rules of memory: what a decision does to the palace."""
