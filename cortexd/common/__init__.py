"""Shared by both sides of the socket. Standard library only."""
