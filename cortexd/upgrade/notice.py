"""Tells the user, once, what the clean-up has changed. The whole account stays in a file, which holds no secret."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress

from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.paths import PalacePaths
from cortexd.common.phrases import counted, first_few
from cortexd.store import drafts
from cortexd.upgrade.remasking import RemaskPlan
from cortexd.upgrade.unlearning import Unlearned

_FOR_AN_AGENT = (
    "cortexd was upgraded, and found secrets in what it had stored. "
    "Tell the user that they should be replaced, and that this file lists their places: {}"
)
_PLACES_NAMED = 20


def leave(
    paths: PalacePaths, plan: RemaskPlan, suspects: Collection[str], unlearned: Unlearned, damaged: list[str]
) -> None:
    """Writes the account and the notices. A repeat adds only the secrets that are new."""
    is_repeat = os.path.exists(paths.upgrade_report)
    findings = list(_findings(plan, suspects, unlearned, [*damaged, *drafts.set_aside(paths)]))
    if not findings or (is_repeat and not plan.places):
        return
    account = "".join("\n  ".join([f"{lead}:", *items]) + "\n\n" for lead, items in findings)
    brief = [f"{lead}: {first_few(items, _PLACES_NAMED)}." for lead, items in findings]
    with storage_errors(paths.upgrade_report):
        write_atomically(paths.upgrade_notice, "\0".join([*brief, f"All of it: {paths.upgrade_report}"]).encode())
        if plan.places or suspects:
            open(paths.upgrade_notice_for_agents, "w").close()
        if account not in (earlier := _read(paths.upgrade_report)):
            write_atomically(paths.upgrade_report, (earlier + account).encode())


def add(paths: PalacePaths, text: str) -> None:
    """Leaves one more notice for the user."""
    with storage_errors(paths.upgrade_notice):
        write_atomically(paths.upgrade_notice, "\0".join(filter(None, [_read(paths.upgrade_notice), text])).encode())


def _findings(
    plan: RemaskPlan, suspects: Collection[str], unlearned: Unlearned, damaged: list[str]
) -> Iterator[tuple[str, list[str]]]:
    if plan.places:
        lead = (
            "The upgrade took secrets out of the palace and its backups. Replace (rotate) them, since agents may have"
        )
        yield f"{lead} been told. They came from {counted(len(plan.places), 'place')}", sorted(plan.places)
    if plan.places and damaged:
        yield "These damaged copies could not be mended, so delete them once you need nothing of them", damaged
    if suspects:
        lead = "What you stored yourself stays whole, but seems to hold secrets, which are masked when agents are told."
        commands = [f"cortex forget {item_id} --purge" for item_id in sorted(suspects)]
        yield f"{lead} Replace them, and erase them with", commands
    if unlearned.memories:
        lead = "These memories were not your words, or were a permission, and are now stale (`cortex memory show ID`)"
        yield lead, sorted(unlearned.memories)
    if unlearned.fixes:
        lead = "These patterns have a fix that is no longer offered, as it destroys something, came by chance or is"
        yield f"{lead} another project's (`cortex evolve` teaches one again)", sorted(unlearned.fixes)


def _read(path: str) -> str:
    with suppress(FileNotFoundError), open(path, encoding="utf-8") as file:
        return file.read()
    return ""


def take(paths: PalacePaths) -> list[str]:
    """The notices for the user. Only the first call gets them."""
    with suppress(OSError):
        if text := _read(paths.upgrade_notice):
            os.unlink(paths.upgrade_notice)
            return text.split("\0")
    return []


def take_for_an_agent(paths: PalacePaths) -> str | None:
    """The notice for an agent, once. It names no file with a secret, since those are of all projects."""
    with suppress(OSError):
        os.unlink(paths.upgrade_notice_for_agents)
        return _FOR_AN_AGENT.format(paths.upgrade_report)
    return None
