"""`cortex serve`."""

import click

from cortexd.cli.framework import CliSession, Command


@click.command(cls=Command)
@click.option(
    "--port", "-p", type=click.IntRange(0, 65535), default=3100, show_default=True, help="0 takes any free one."
)
def serve(session: CliSession, port: int) -> None:
    """Serve the portal and the REST routes on 127.0.0.1, until Ctrl-C.

    It prints its link. The token in it is new at each start, and scripts send it as `Authorization: Bearer`.
    """
    from cortexd.web import server

    with session.client:
        session.client.ping()
    advice = "Open this link, and keep it to yourself. Ctrl-C stops the portal."
    server.serve(port, lambda address: session.show(address, lambda _: [address["url"], advice]))
