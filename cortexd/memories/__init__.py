"""L2: notes and typed memories, their links, and their extraction from conversations."""
