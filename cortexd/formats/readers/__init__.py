"""Chooses the reader for a file."""

import os
from dataclasses import replace

from cortexd.common.masking.files import holds_credentials
from cortexd.formats.readers.data import JSON, YAML
from cortexd.formats.readers.dialogue import in_turns
from cortexd.formats.readers.markdown import MARKDOWN
from cortexd.formats.readers.rst import RST
from cortexd.text.chunking import CODE_CUTS, PROSE_CUTS, ROW_CUTS
from cortexd.text.noise import is_minified, noisy_name
from cortexd.text.outline import Outline, Reader, SkipFileError, one_section


def _code_outline(text: str) -> Outline:
    if is_minified(text):
        raise SkipFileError("minified code")
    return one_section(text)


TEXT = Reader("text/2", "document", PROSE_CUTS, lambda text: in_turns(text, one_section(text)))
NOTE = Reader("note/1", "memory", PROSE_CUTS)
CODE = Reader("code/1", "code", CODE_CUTS, _code_outline)
AGENT_LOG = replace(MARKDOWN, version="talk/4", kind="conversation", outline=one_section)
PACKED_AGENT_LOG = replace(AGENT_LOG, parser="agent_log")
CHAT_EXPORT = replace(AGENT_LOG, version="talk/1", parser="chat_export")
AGENT_EXPORT = replace(AGENT_LOG, parser="agent_export")
AGENT_DATABASE = replace(AGENT_LOG, version="database/2")

_BY_ENDING = {
    ending: reader
    for endings, reader in {
        "md markdown mdown mkd mdx mdc": MARKDOWN,
        "rst rest": RST,
        "json": JSON,
        "yaml yml": YAML,
        "csv tsv": Reader("table/1", "document", ROW_CUTS, parser="table"),
        "pdf": Reader("pdf/1", "document", PROSE_CUTS, parser="pdf"),
        "docx docm dotx": replace(MARKDOWN, version="docx/1", outline=one_section, parser="docx"),
        "html htm xhtml": replace(MARKDOWN, version="html/1", outline=one_section, parser="html"),
        "ipynb": replace(MARKDOWN, version="notebook/2", parser="notebook"),
        "jsonl": AGENT_LOG,
        "zip": CHAT_EXPORT,
    }.items()
    for ending in endings.split()
}
_CODE_ENDINGS = frozenset(
    "asm bash bat c cc cfg cjs clj cmake conf cpp cs css cxx dart dockerfile el erl ex exs fish fs go "
    "gradle graphql groovy h hcl hpp hs ini java jl js jsx kt kts less lisp lua m makefile mjs mk ml "
    "mm nim nix php pl pm properties proto ps1 py pyi r rb rs sass scala scss service sh sql svelte swift "
    "tf toml ts tsx vim vue xml zig zsh".split()
)
_NO_READER = frozenset("doc epub odt ppt pptx rtf xls xlsx".split())
_NOT_TEXT = frozenset(
    "7z a avi bin bmp bz2 class db dll dylib exe gif gz ico jar jpeg jpg mov mp3 mp4 o onnx otf png pyc so "
    "sqlite sqlite3 svg tar tgz ttf wasm wav webp whl woff woff2 xz zst".split()
)


def reader_for(path: str) -> Reader:
    """The reader for a file, by its name alone. A file of an unknown type is tried as plain text."""
    name = os.path.basename(path).lower()
    ending = name.rpartition(".")[2]
    if reason := noisy_name(name):
        raise SkipFileError(reason)
    if holds_credentials(path):
        raise SkipFileError("holds credentials")
    if name.endswith(".jsonl.zst"):
        return PACKED_AGENT_LOG
    if is_agent_database(name):
        return AGENT_DATABASE
    if "." in name and ending in _BY_ENDING:
        return _BY_ENDING[ending]
    if "." in name and ending in _NO_READER:
        raise SkipFileError(f"no reader for .{ending} files")
    if "." in name and ending in _NOT_TEXT:
        raise SkipFileError(f"binary file (.{ending})")
    return CODE if ending in _CODE_ENDINGS else TEXT


def is_agent_database(path: str) -> bool:
    return (name := os.path.basename(path)).startswith(("opencode.", "opencode-")) and name.endswith(".db")


def is_slow(path: str) -> bool:
    """Whether a file needs a parser, which may take seconds and should not hold up saved edits."""
    try:
        return reader_for(path).parser is not None
    except SkipFileError:
        return False
