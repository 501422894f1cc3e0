"""Tells the standing rules of an instruction file from what could be looked up. No I/O."""
