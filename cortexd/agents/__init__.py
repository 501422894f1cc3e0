"""What cortexd knows of each coding agent: one module for each."""
