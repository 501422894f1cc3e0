"""The running daemon: lifecycle, socket server, method table, watcher and scheduler."""
