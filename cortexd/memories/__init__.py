"""Typed memories, their links, facts over time, extraction and context. docs/memories.md and docs/facts.md."""
