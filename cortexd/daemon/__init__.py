"""The running daemon: its lifecycle, socket server, methods and scheduler."""
