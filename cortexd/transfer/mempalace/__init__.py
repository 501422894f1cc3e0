"""Imports the drawers and facts of a MemPalace."""
