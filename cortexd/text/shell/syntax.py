"""Parses a shell line into its simple commands, with tree-sitter's grammar of Bash."""

import os
import re
import time
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

MAX_LINE_CHARS = 100_000
_MAX_PIPES = 2000
"""A pipeline costs the grammar most once it has read it all, where `_parses_in_time` cannot stop it."""
_ALWAYS_QUICK_BYTES = 2000
_PARSE_SECONDS = 0.2
_CHUNK_BYTES = 256

_BASH = Language(tree_sitter_bash.language())
_JOINTS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_SIMPLE = ("command", "declaration_command", "unset_command", "test_command")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_BLOCKS = ("for_statement", "c_style_for_statement", "while_statement", "if_statement", "case_statement")
_QUOTES = ("string", "raw_string", "ansi_c_string", "translated_string")


class ShellWord(NamedTuple):
    text: str
    """What the program gets, as far as that is known without running anything."""
    source: str
    is_quoted: bool = False


@dataclass(frozen=True)
class SimpleCommand:
    words: tuple[ShellWord, ...] = ()
    variables: tuple[str, ...] = ()
    """The assignments in front of it, as typed."""
    joint: str = ";"
    """The operator after it."""
    outputs: tuple[str, ...] = ()
    """The redirections of its output to files, such as `> out.txt`."""
    merges_errors: bool = False
    stdin: str | None = None
    """The text of its here-document or here-string."""
    is_nested: bool = False
    """Whether it stands in a substitution, so that its output is another command's input."""
    is_in_block: bool = False
    """Whether it stands in a loop, a condition or a function, and so may not have run."""

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0].text) if self.words else ""

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def source(self) -> str:
        """The command as typed, without what only silences it."""
        parts = [*self.variables, *(word.source for word in self.words), *self.outputs]
        return " ".join([*parts, *["<<…"] * (self.stdin is not None)])


class ShellScript(NamedTuple):
    commands: tuple[SimpleCommand, ...]
    is_sound: bool
    """Whether all of the line was understood. If not, `commands` are a guess."""


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _value(node: Node) -> str:
    source = _source(node)
    if node.type in ("concatenation", "command_name"):
        return "".join(map(_value, node.children))
    if node.type == "string":
        return re.sub(r'\\(["\\$`])', r"\1", source[1:-1])
    if node.type in _QUOTES:
        return source.removeprefix("$")[1:-1]
    return re.sub(r"\\(.)", r"\1", source) if node.type == "word" else source


def _word(node: Node) -> ShellWord:
    source = _source(node)
    return ShellWord(_value(node), source, source.startswith(("'", '"', "$'")))


class _Reader:
    """Lists the commands in the order of the text. The tree's own grouping of lists and pipes is not the shell's."""

    def __init__(self) -> None:
        self.commands: list[SimpleCommand] = []
        self.substitutions: list[Node] = []
        self._is_in_block = False

    def read(self, node: Node) -> None:
        if node.type in _SIMPLE:
            self._simple(node)
        elif node.type == "variable_assignment":
            self.commands.append(SimpleCommand(variables=(_source(node),), is_in_block=self._is_in_block))
            self._find_substitutions(node)
        elif node.type.endswith("_redirect"):
            self._redirect(node)
        elif node.type in _SUBSTITUTIONS:
            self.substitutions.append(node)
        elif node.type in _JOINTS:
            self._change_last(joint=_JOINTS[node.type])
        else:
            was_in_block = self._is_in_block
            self._is_in_block |= node.type in (*_BLOCKS, "function_definition")
            for child in node.children:
                self.read(child)
            self._is_in_block = was_in_block

    def _change_last(self, **changes: object) -> None:
        if self.commands:
            self.commands[-1] = replace(self.commands[-1], **changes)  # type: ignore[arg-type]

    def _find_substitutions(self, node: Node) -> None:
        if node.type in _SUBSTITUTIONS:
            self.substitutions.append(node)
        else:
            for child in node.named_children:
                self._find_substitutions(child)

    def _simple(self, node: Node) -> None:
        parts = [child for child in node.children if not child.type.endswith("_redirect")]
        variables = [part for part in parts if part.type == "variable_assignment" and node.type == "command"]
        words = tuple(_word(part) for part in parts[len(variables) :])
        self.commands.append(SimpleCommand(words, tuple(map(_source, variables)), is_in_block=self._is_in_block))
        for child in node.children:
            (self._redirect if child.type.endswith("_redirect") else self._find_substitutions)(child)

    def _redirect(self, node: Node) -> None:
        if not self.commands:
            self.commands.append(SimpleCommand())
        if node.type == "heredoc_redirect":
            return self._here_document(node)
        last = self.commands[-1]
        self._find_substitutions(node)
        if node.type == "herestring_redirect":
            return self._change_last(stdin=_value(node.children[-1]))
        operator = next((child.type for child in node.children if not child.is_named), "")
        target, *arguments = node.children_by_field_name("destination") or [node]  # as in: git push >log --force
        is_file = ">" in operator and not (operator.startswith(">&") or _value(target).startswith("/dev/"))
        return self._change_last(
            words=(*last.words, *map(_word, arguments)),
            outputs=(*last.outputs, *[f"{operator} {_source(target)}"] * is_file),
            merges_errors=last.merges_errors or _source(node).startswith("2>&1"),
        )

    def _here_document(self, node: Node) -> None:
        """The grammar puts the rest of the first line inside a here-document's node."""
        body = "".join(_source(child) for child in node.children if child.type == "heredoc_body")
        arguments = map(_word, node.children_by_field_name("argument"))
        self._change_last(stdin=body, words=(*self.commands[-1].words, *arguments))
        for child in node.children:
            self.read(child)


def _commands_in(nodes: list[Node]) -> list[SimpleCommand]:
    reader = _Reader()
    for node in nodes:
        reader.read(node)
    inner = (command for node in reader.substitutions for command in _commands_in(node.children))
    return [*reader.commands, *(replace(command, is_nested=True) for command in inner)]


def _parses_in_time(source: bytes) -> bool:
    """Some texts take the grammar time by their square, and it holds up the whole daemon meanwhile."""
    deadline = time.thread_time() + _PARSE_SECONDS
    Parser(_BASH).parse(lambda at, _: source[at : at + _CHUNK_BYTES] if time.thread_time() < deadline else b"")
    return time.thread_time() < deadline


@lru_cache(maxsize=256)
def parse(line: str) -> ShellScript:
    source = line.encode(errors="replace") + b"\n"
    is_too_long = len(line) >= MAX_LINE_CHARS or line.count("|") > _MAX_PIPES
    if is_too_long or (len(source) > _ALWAYS_QUICK_BYTES and not _parses_in_time(source)):
        return ShellScript((), is_sound=False)
    root = Parser(_BASH).parse(source).root_node
    try:
        return ShellScript(tuple(_commands_in([root])), not root.has_error)
    except RecursionError:
        return ShellScript((), is_sound=False)
