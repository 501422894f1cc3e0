"""Recognises an error again: picks its messages out of the output, and compares them. No I/O."""
