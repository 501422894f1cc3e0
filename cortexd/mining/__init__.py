"""From files and text to drawers."""
