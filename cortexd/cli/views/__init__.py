"""Formats results as lines for the terminal, one module for each feature. No I/O."""
