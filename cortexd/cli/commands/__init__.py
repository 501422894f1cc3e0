"""The commands of `cortex`, one module for each feature."""
