"""The one list of what waits for the user's word, and what their word does. The weekly report is this list."""
