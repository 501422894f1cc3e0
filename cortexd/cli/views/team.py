"""A team's users, projects and tokens as lines for the terminal."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import one_line, styled


def membership(seat: wire.Membership) -> str:
    projects = f"projects: {', '.join(seat['projects'])}" if seat["projects"] else "in no project"
    return one_line(f"{seat['user']} ({'administrator; ' * seat['admin']}{projects})")


def listing(result: wire.Team) -> Iterator[str]:
    yield f"Listening on {one_line(result['listen'])}."
    for one in result["users"]:
        notes = ["administrator"] * one["admin"] + ["token revoked"] * (not one["has_token"])
        yield f"user     {one_line(one['name'])}  {styled(', '.join(notes), dim=True)}".rstrip()
    for listed in result["projects"]:
        yield f"project  {one_line(listed['name'])}  {styled(', '.join(listed['members']), dim=True)}".rstrip()
    if not result["users"]:
        yield "No users yet. Add one with `cortex team user add NAME`."


def changed(result: wire.TeamChanged) -> Iterator[str]:
    yield f"{one_line(result['summary'])}."


def with_token(result: wire.Token) -> Iterator[str]:
    yield from changed(result)
    yield f"This token is shown only now. {one_line(result['user'])} gives it to `cortex team join URL`:"
    yield one_line(result["token"])
