"""Guards: the commands that a project's agents may not run, each with the user's reason."""
