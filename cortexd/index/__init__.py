"""Vectors: the embedders, Chroma, and the worker that holds them."""
