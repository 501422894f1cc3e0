"""The client side of the socket. It imports only the standard library."""
