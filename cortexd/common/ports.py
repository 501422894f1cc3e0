"""Opens a listening TCP socket."""

import socket
from typing import Any


def listen_at(address: Any, family: socket.AddressFamily = socket.AF_INET) -> socket.socket:
    # Only with the protocol named does asyncio turn off Nagle's algorithm, which costs each answer 40 ms.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError:
        listener.close()
        raise
    return listener
