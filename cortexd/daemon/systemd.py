"""systemd's notification protocol. Without systemd it does nothing."""

import asyncio
import os
import socket
from contextlib import suppress


def send(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.setblocking(False)
            channel.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)


async def feed_watchdog() -> None:
    """Pings systemd's watchdog from the server's loop, so the pings stop when the daemon stops answering."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    is_ours = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
    while is_ours and microseconds.isdecimal() and int(microseconds):
        send("WATCHDOG=1")
        await asyncio.sleep(int(microseconds) / 3e6)
