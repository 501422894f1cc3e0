"""Commands that join a team, and that administer one."""

import os
import sys

import click

from cortexd.cli.framework import CliSession, Group, text_of
from cortexd.cli.options import PATH, yes_option
from cortexd.cli.output import one_line
from cortexd.cli.views.team import changed, listing, membership, with_token
from cortexd.common.instance import running_pid
from cortexd.common.paths import PalacePaths, absolute


@click.group(cls=Group)
def team() -> None:
    """Join a team's daemon, or administer one."""


@team.command()
@click.argument("url")
@click.option("--ca", metavar="FILE", type=PATH, help="Trust this certificate, if no public authority signed it.")
def join(session: CliSession, url: str, ca: str | None) -> None:
    """Send every command, hook and MCP call of this machine to a team's daemon.

    It asks for your token, or reads it from stdin. A palace on this machine stays as it is, and CORTEX_TEAM=0 reaches
    it.
    """
    from cortexd.client import team_membership

    token = click.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else text_of(("-",))
    paths = PalacePaths()
    url, seat = team_membership.join(paths, url, token, ca and absolute(ca))
    notices = []
    if os.path.exists(paths.store):
        command = "CORTEX_TEAM=0 cortex export mine.jsonl && cortex import mine.jsonl"
        notices.append(f"This machine's palace is no longer searched. To bring it along, privately: {command}")
    if running_pid(paths):
        notices.append("This machine's daemon still runs. `cortex daemon stop` ends it.")
    line = f"Joined {url} as {membership(seat)}. `cortex setup` connects your agents."
    session.show({"url": url, **seat, "notices": notices}, lambda _: [line])


@team.command()
def leave(session: CliSession) -> None:
    """Go back to the palace on this machine, and delete the token from it.

    Your memories stay with the team's daemon. To take them along, run `cortex export` first.
    """
    from cortexd.client import team_membership

    left = team_membership.leave(PalacePaths())
    session.show({"left": left}, lambda _: ["Left the team." if left else "This machine is in no team."])


@team.command("list")
def list_team(session: CliSession) -> None:
    """List the users and projects."""
    session.show(session.client.team_list(), listing)


@team.group(cls=Group)
def user() -> None:
    """Add or remove a user."""


_take_over = click.option(
    "--take-over", is_flag=True, help="Give it the palace that a lost roster left under this name."
)


@user.command("add")
@click.argument("name")
@click.option("--admin", is_flag=True, help="May name the server's paths, back up, roll back and manage the team.")
@_take_over
def add_user(session: CliSession, name: str, admin: bool, take_over: bool) -> None:
    """Add a user, and print their token."""
    session.show(session.client.team_user_add(name, admin=admin, take_over=take_over), with_token)


@user.command("remove")
@click.argument("name")
@yes_option
def remove_user(session: CliSession, name: str, yes: bool) -> None:
    """Remove a user. Their private palace is set aside on the server, and the fixes that they taught stay."""
    if not yes:
        session.confirm([f"Would remove the user {one_line(name)}, and set their private palace aside."])
    session.show(session.client.team_user_remove(name), changed)


@team.group(cls=Group)
def token() -> None:
    """Revoke or renew a user's token."""


@token.command()
@click.argument("name")
def revoke(session: CliSession, name: str) -> None:
    """Lock a user out at once. Their memories stay."""
    session.show(session.client.team_token_revoke(name), changed)


@token.command()
@click.argument("name")
def renew(session: CliSession, name: str) -> None:
    """Print a new token for a user, in place of the old. Run it on the server."""
    session.show(session.client.team_token_renew(name), with_token)


@team.group(cls=Group)
def project() -> None:
    """Say who may read which manuals."""


_members = click.argument("members", metavar="[USER]...", nargs=-1)


@project.command("add")
@click.argument("name")
@_members
@_take_over
def add_project(session: CliSession, name: str, members: tuple[str, ...], take_over: bool) -> None:
    """Add a project, or users to one.

    Name it as its repository is named, so that hooks find its manuals and share its fixes. To fill it:

    \b
    cortex watch /srv/docs/api --layer knowledge --wing NAME
    """
    session.show(session.client.team_project_add(name, members, take_over=take_over), changed)


@project.command("remove")
@click.argument("name")
@_members
@yes_option
def remove_project(session: CliSession, name: str, members: tuple[str, ...], yes: bool) -> None:
    """Take users out of a project. With none named, remove the project and set its manuals aside."""
    if not (members or yes):
        session.confirm([f"Would remove the project {one_line(name)}, and set its manuals aside."])
    session.show(session.client.team_project_remove(name, members or None), changed)
