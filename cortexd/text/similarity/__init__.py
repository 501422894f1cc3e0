"""Tells whether two passages say the same, or nearly the same. No I/O.

It goes by words and not by embeddings, which put "allow" beside "deny" and 30 beside 60.
"""
