"""The folders and files that a palace reads: adding, pausing, mining and watching them."""
