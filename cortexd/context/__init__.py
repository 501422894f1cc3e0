"""What an agent's hook events lead to: what it is told, and what is learned from it."""
