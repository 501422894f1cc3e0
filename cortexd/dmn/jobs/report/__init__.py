"""The weekly report: what waits for a person's word, each with its evidence and the command that acts on it."""
