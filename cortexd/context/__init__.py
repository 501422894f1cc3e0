"""What an agent is told, and what is captured from its hook events."""
