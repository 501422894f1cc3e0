"""A file's story: the few of its memories, fixes, conversations and commits that tell the most."""
