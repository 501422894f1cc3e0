"""Results of `team`."""

from typing import TypedDict


class Membership(TypedDict):
    user: str
    admin: bool
    projects: list[str]


class TeamUser(TypedDict):
    name: str
    admin: bool
    has_token: bool


class TeamProject(TypedDict):
    name: str
    members: list[str]


class Team(TypedDict):
    listen: str
    users: list[TeamUser]
    projects: list[TeamProject]


class TeamChanged(TypedDict):
    summary: str
    notices: list[str]


class Token(TeamChanged):
    user: str
    token: str
