"""`cortex add`, `pin`, `memory` and `diary`."""

from functools import partial
from typing import Any, get_args

import click

from cortexd import wire
from cortexd.cli.commands import web
from cortexd.cli.framework import CliSession, Command, Group, TextCommand, text_of
from cortexd.cli.options import PATH, all_wings_option, importance_option, stacked, tags_option, wing_option, yes_option
from cortexd.cli.views import common
from cortexd.cli.views import memories as memories_views
from cortexd.common import limits

_KINDS = click.Choice(get_args(wire.MemoryKind), case_sensitive=False)
_LINK_TYPES = click.Choice(get_args(wire.LinkType), case_sensitive=False)
_id_argument = click.argument("memory_id", metavar="ID")


def _sections(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[wire.Section] | None:
    parts = [value.partition(":") for value in values]
    if not all(label.strip() and colon for label, colon, _ in parts):
        raise click.BadParameter('write it as "Label: body".')
    return [{"label": label, "body": body.lstrip(" ")} for label, _, body in parts] or None


def _content(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    return value and text_of((value,))


_field_options = stacked(
    click.option("--content", "-c", metavar="TEXT", callback=_content, help="The body; - reads it from stdin."),
    click.option(
        "--section",
        "sections",
        metavar='"LABEL: BODY"',
        multiple=True,
        callback=_sections,
        help="A labelled part. Repeat it for more.",
    ),
    click.option("--rationale", metavar="TEXT", help="Why. It is the section labelled Rationale."),
    click.option("--status", metavar="WORD", help="Any word. A task starts as open."),
    click.option("--category", type=click.Choice(get_args(wire.Category)), help="Of a convention. Default: guessed."),
    tags_option("Tags to filter by later."),
    wing_option("Its project. A new memory goes to the current folder's."),
    click.option("--room", metavar="NAME", help="Its topic. A new memory goes to general."),
    importance_option,
    click.option(
        "--file",
        "files",
        type=PATH,
        multiple=True,
        callback=lambda _context, _option, paths: paths or None,
        help="A file that it concerns, besides those that its text names. Repeat it for more.",
    ),
)

_filter_options = stacked(
    click.option("--kind", type=_KINDS, help="Only this kind."),
    tags_option("Only those with all of these tags."),
    click.option("--status", metavar="WORD", help="Only those with this status."),
    wing_option("Only this wing."),
    click.option("--stale", is_flag=True, help="Include stale memories."),
)


@click.group(cls=Group)
def memory() -> None:
    """Keep tasks, decisions, conventions and the like, and link them."""


@memory.command("add")
@click.argument("kind", metavar="KIND", type=_KINDS)
@click.option("--title", "-t", metavar="TEXT", required=True, help="One line.")
@_field_options
def add_memory(session: CliSession, /, kind: wire.MemoryKind, title: str, **fields: Any) -> None:
    """Add a typed memory.

    KIND is memory, component, task, decision, convention, finding or diary.

    \b
    cortex memory add task -t "Move billing to v2" --section "Done when: no v1 call is left"
    cortex memory add decision -t "Keep invoices in Postgres" --rationale "we need transactions"
    """
    session.show(session.client.memory_add(kind, title, **fields), common.changed)


@memory.command(cls=TextCommand)
@click.argument("query", nargs=-1, required=True)
@_filter_options
@click.option("--limit", type=click.IntRange(1, limits.MAX_RESULTS), default=10, show_default=True, help="Most hits.")
def query(session: CliSession, /, query: tuple[str, ...], **options: Any) -> None:
    """Search among memories alone, leaving out files and facts."""
    session.show(session.client.memory_query(text_of(query), **options), memories_views.listing)


@memory.command()
@_id_argument
def show(session: CliSession, memory_id: str) -> None:
    """Show a memory whole, with its links and files."""
    session.show(session.client.memory_show(memory_id), memories_views.detail)


@memory.command("list")
@_filter_options
@click.option("--limit", type=click.IntRange(0), default=50, show_default=True, help="Most memories.")
@click.option("--offset", type=click.IntRange(0), default=0, help="Pass over this many first.")
def list_memories(session: CliSession, /, **options: Any) -> None:
    """List memories, newest first."""
    session.show(session.client.memory_list(**options), memories_views.listing)


@memory.command()
@_id_argument
@click.option("--kind", type=_KINDS, help="Another kind.")
@click.option("--title", "-t", metavar="TEXT", help="One line.")
@_field_options
@click.option("--stale/--no-stale", default=None, help="Hide it from search, or bring it back.")
@click.option("--accept/--no-accept", "accepted", default=None, help="Let `cortex context` use it, or not.")
@click.option("--refresh-files", is_flag=True, help="It still holds for its files as they are now.")
def update(session: CliSession, /, memory_id: str, **fields: Any) -> None:
    """Change a memory; what you leave out stays.

    --section replaces the section with that label, and "Label:" alone removes it. --tags replaces all tags.
    """
    session.show(session.client.memory_update(memory_id, **fields), common.changed)


@memory.command()
@_id_argument
@click.option("--hard", is_flag=True, help="Delete it, as `cortex forget` does.")
@yes_option
def remove(session: CliSession, memory_id: str, hard: bool, yes: bool) -> None:
    """Mark a memory stale, so that only --stale finds it."""
    call = partial(session.client.memory_remove, memory_id, hard=hard)
    if hard and not yes:
        session.confirm(common.preview(call(dry_run=True)), common.UNDOABLE)
    session.show(call(), common.changed)


@memory.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option("--type", "link_type", type=_LINK_TYPES, required=True, help="Read it as: A depends_on B.")
def link(session: CliSession, first: str, second: str, link_type: wire.LinkType) -> None:
    """Link two memories, facts or passages."""
    session.show(session.client.memory_link(first, second, link_type), common.changed)


@memory.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option("--type", "link_type", type=_LINK_TYPES, help="Default: every link from A to B.")
def unlink(session: CliSession, first: str, second: str, link_type: wire.LinkType | None) -> None:
    """Remove a link."""
    session.show(session.client.memory_unlink(first, second, link_type), common.changed)


@memory.command()
@click.argument("memory_id", metavar="[ID]", required=False)
@click.option("--depth", type=click.IntRange(1, limits.MAX_RESULTS), help="Most links away from ID.")
@wing_option("Without ID: only this wing, and what it is linked to.")
def graph(session: CliSession, /, memory_id: str | None, **options: Any) -> None:
    """Draw the links around ID, or all memories, as a tree."""
    session.show(session.client.memory_graph(memory_id, **options), memories_views.graph)


@memory.command()
@_id_argument
@click.option("--kind", type=click.Choice(get_args(wire.Kind)), help="Only this kind.")
@click.option("--stale", is_flag=True, help="Include stale memories.")
def children(session: CliSession, /, memory_id: str, **options: Any) -> None:
    """List what a memory contains, and its subtasks."""
    session.show(session.client.memory_children(memory_id, **options), memories_views.children)


@memory.command()
@click.option("--days", type=click.IntRange(0), default=180, show_default=True, help="0 means: not used today.")
@wing_option("Only this wing.")
@click.option("--dry-run", is_flag=True, help="Only list them.")
def decay(session: CliSession, /, **options: Any) -> None:
    """Mark stale the memories that were not used for some days.

    Pinned ones are spared, and nothing is deleted. Showing or editing one revives it.
    """
    session.show(session.client.memory_decay(**options), memories_views.decayed)


@memory.command(cls=TextCommand)
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--speaker", type=click.Choice(get_args(wire.Speaker)), default="user", show_default=True, help="Who speaks first."
)
@click.option("--conversation", metavar="ID", help="Count each statement once, however often you send these turns.")
@wing_option("Default: the current folder's project.")
@click.option("--auto", is_flag=True, help="For hooks: heed a pause, and project_memory.auto_extract.")
@click.option("--dry-run", is_flag=True, help="Only show what would be stored.")
def extract(session: CliSession, /, text: tuple[str, ...], **options: Any) -> None:
    """Store the conventions, decisions and findings of a conversation.

    - reads TEXT from stdin. A line that starts with User: or Assistant: starts a turn.

    \b
    cortex memory extract "We now use pnpm instead of npm, because it is faster."
    cortex memory extract - --dry-run < chat.txt
    """
    session.show(session.client.memory_extract(text_of(text), **options), memories_views.extracted)


memory.add_command(web.serve)


@click.command(cls=TextCommand)
@click.argument("text", nargs=-1)
@wing_option("Default: the current folder's project.")
@tags_option("Tags for the new entry.")
@all_wings_option
@click.option("--limit", type=click.IntRange(0), default=10, show_default=True, help="Most entries to list.")
def diary(
    session: CliSession, text: tuple[str, ...], wing: str | None, tags: list[str] | None, all_wings: bool, limit: int
) -> None:
    """Write a diary entry, or with no TEXT list the newest; - reads it from stdin."""
    if all_wings if text else tags:
        raise click.UsageError("--tags goes with TEXT, and --all-wings without it.")
    if text:
        session.show(session.client.diary_add(text_of(text), wing=wing, tags=tags), common.changed)
    else:
        session.show(session.client.diary_list(wing=wing, all_wings=all_wings, limit=limit), memories_views.diary)


@click.command(cls=TextCommand)
@click.argument("text", nargs=-1, required=True)
@wing_option("Default: the current folder's project.")
@click.option("--room", metavar="NAME", help="Default: general.")
@tags_option("Tags to filter by later.")
@importance_option
def add(session: CliSession, /, text: tuple[str, ...], **options: Any) -> None:
    """Remember TEXT; - reads it from stdin.

    \b
    cortex add "We decided to keep the API on v2" --tags api
    git log -1 | cortex add -
    """
    session.show(session.client.add(text_of(text), **options), memories_views.added)


@click.command(cls=Command)
@click.argument("drawer_id", metavar="ID")
def pin(session: CliSession, drawer_id: str) -> None:
    """Keep a drawer fresh and important for good."""
    session.show(session.client.pin(drawer_id), common.changed)


@click.command(cls=Command)
@click.argument("drawer_id", metavar="ID")
def unpin(session: CliSession, drawer_id: str) -> None:
    """Let a pinned drawer age again."""
    session.show(session.client.unpin(drawer_id), common.changed)
