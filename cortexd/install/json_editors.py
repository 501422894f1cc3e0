"""Hooks and MCP servers in an agent's JSON settings. No I/O."""

import re
from collections.abc import Iterator

from cortexd.install.edit import SERVER, Before, LeftAloneError, SettingsEdit, name_is_taken, runs_ours, unparsable
from cortexd.install.json_text import JsonText, Path

_OUR_KIND_OF_HOOK = re.compile(r"""(?:^|[/\s])cortex['"]?\s+hook\b""")


def _parse(edit: SettingsEdit, text: str | None) -> JsonText:
    try:
        document = JsonText(
            text if text and text.strip() else "{}\n", comments=edit.comments, last_commas=edit.last_commas
        )
    except (ValueError, RecursionError) as error:
        raise unparsable("JSON", error) from error
    if not isinstance(document.value, dict):
        raise LeftAloneError("it holds no JSON object. Mend it, and try again")
    return document


def _before(text: str | None) -> Before:
    """The record for undoing an edit. `containers` lists those that were missing (None) or empty, outermost first."""
    return {"containers": [], **({} if text and text.strip() else {"blank": text})}


def _add(document: JsonText, path: list[str], name: str | None, value: object, before: Before) -> JsonText:
    for depth in range(len(path) + 1):
        part, shape = path[:depth], list if depth == len(path) and name is None else dict
        if part and part[-1] not in document.at(part[:-1]):
            document = document.adding(part[:-1], part[-1], shape())
            before["containers"].append([part, None])
        elif not isinstance(document.at(part), shape):
            wanted = "a list" if shape is list else "an object"
            raise LeftAloneError(f"its {'.'.join(part)} is not {wanted}. Mend it, and try again")
        elif not document.at(part) and not (inside := document.inside(part)).strip():
            before["containers"].append([part, inside])
    return document.adding(path, name, value)


def _without_our_version(document: JsonText, before: Before) -> JsonText:
    """Takes out the version that we added, unless the user's first own hooks now rest on it."""
    is_spare = "version" in before and (before["version"]["had_hooks"] or not _has_hooks(document))
    return document.without(["version"]) if is_spare and "version" in document.value else document


def _has_hooks(document: JsonText) -> bool:
    return isinstance(hooks := document.at(["hooks"]), dict) and any(hooks.values())


def _tidied(document: JsonText, before: Before, text: str | None) -> str | None:
    if not (text and text.strip()):
        return text
    for path, inside in reversed(before["containers"]):
        if not path:
            document = _without_our_version(document, before)
        if document.at(path) in ({}, []) and not document.inside(path).strip():
            document = document.without(path) if inside is None else document.with_inside(path, inside)
    document = _without_our_version(document, before)
    return before["blank"] if "blank" in before and document.text.strip() == "{}" else document.text


class JsonServerEditor:
    def is_in_place(self, edit: SettingsEdit, text: str | None) -> bool:
        return runs_ours(edit, _parse(edit, text).at([edit.section, SERVER]))

    def add(self, edit: SettingsEdit, text: str | None) -> tuple[str | None, Before]:
        document, before = _parse(edit, text), _before(text)
        if isinstance(servers := document.at([edit.section]), dict) and SERVER in servers:
            raise name_is_taken()
        return _add(document, [edit.section], SERVER, edit.value, before).text, before

    def take_back(self, edit: SettingsEdit, before: Before, text: str | None) -> str | None:
        document = _parse(edit, text)
        if runs_ours(edit, document.at([edit.section, SERVER])):
            document = document.without([edit.section, SERVER])
        return _tidied(document, before, text)


def _commands(document: JsonText, event: str) -> Iterator[tuple[Path, str]]:
    def numbers(path: Path) -> range:
        return range(len(found) if isinstance(found := document.at(path), list) else 0)

    for group in numbers(["hooks", event]):
        yield ["hooks", event, group], str(document.at(["hooks", event, group, "command"]))
        for hook in numbers(["hooks", event, group, "hooks"]):
            path: Path = ["hooks", event, group, "hooks", hook]
            yield path, str(document.at([*path, "command"]))


def _our_hook(document: JsonText, edit: SettingsEdit, event: str) -> Path | None:
    ours = edit.value[event].get("hooks", [edit.value[event]])[0]["command"]
    return next((path for path, command in _commands(document, event) if command == ours), None)


class HooksEditor:
    """Edits hooks. An edit's value has an entry for each event: a group of hooks, or for Cursor a bare one."""

    def is_in_place(self, edit: SettingsEdit, text: str | None) -> bool:
        document = _parse(edit, text)
        return all(_our_hook(document, edit, event) for event in edit.value)

    def add(self, edit: SettingsEdit, text: str | None) -> tuple[str | None, Before]:
        document, before = _parse(edit, text), _before(text)
        if "version" not in document.value and not any("hooks" in entry for entry in edit.value.values()):
            before["version"] = {"had_hooks": _has_hooks(document)}
            document = _add(document, [], "version", 1, before)  # Cursor requires it
        for event, group in edit.value.items():
            if any(_OUR_KIND_OF_HOOK.search(command) for _, command in _commands(document, event)):
                raise LeftAloneError(
                    f"it has a `cortex hook` for {event} that this setup did not add. Remove that first"
                )
            document = _add(document, ["hooks", event], None, group, before)
        return document.text, before

    def take_back(self, edit: SettingsEdit, before: Before, text: str | None) -> str | None:
        document = _parse(edit, text)
        for event in edit.value:
            if path := _our_hook(document, edit, event):
                is_a_whole_group = path[-2] == "hooks" and len(document.at(path[:-1])) == 1
                document = document.without(path[:-2] if is_a_whole_group else path)
        return _tidied(document, before, text)
