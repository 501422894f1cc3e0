"""File formats: readers cut text into sections, and parsers extract the text of binary and structured files."""
