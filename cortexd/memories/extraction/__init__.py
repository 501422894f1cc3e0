"""Finds conventions, decisions and findings in English conversations, by rules alone. No I/O.

A wrong memory is injected into every later conversation and a missed one costs little, so doubt means no.
"""
