"""Backups on disk. backups/README.md describes the format."""
