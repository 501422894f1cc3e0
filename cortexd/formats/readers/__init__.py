"""Chooses the reader for a file."""

import os
from dataclasses import replace

from cortexd.common.masking.files import holds_credentials
from cortexd.formats.readers.asciidoc import ASCIIDOC
from cortexd.formats.readers.data import JSON, XML, YAML
from cortexd.formats.readers.dialogue import in_turns
from cortexd.formats.readers.markdown import MARKDOWN
from cortexd.formats.readers.org import ORG
from cortexd.formats.readers.rst import RST
from cortexd.text import note_dates
from cortexd.text.chunking import CODE_CUTS, PROSE_CUTS, ROW_CUTS
from cortexd.text.noise import is_minified, noisy_name
from cortexd.text.outline import Outline, Reader, SkipFileError, TextSection, one_section


def _code_outline(text: str) -> Outline:
    if is_minified(text):
        raise SkipFileError("minified code")
    return one_section(text)


def _text_outline(text: str) -> Outline:
    return in_turns(text, Outline([TextSection(0, len(text), timestamp=note_dates.of_header(text))]))


TEXT = Reader("text/3", "document", PROSE_CUTS, _text_outline)
NOTE = Reader("note/1", "memory", PROSE_CUTS)
CODE = Reader("code/2", "code", CODE_CUTS, _code_outline)
AGENT_LOG = replace(MARKDOWN, version="talk/4", kind="conversation", outline=one_section)
PACKED_AGENT_LOG = replace(AGENT_LOG, parser="agent_log")
CHAT_EXPORT = replace(AGENT_LOG, version="talk/1", parser="chat_export")
AGENT_EXPORT = replace(AGENT_LOG, parser="agent_export")
AGENT_DATABASE = replace(AGENT_LOG, version="database/2")

_BY_ENDING = {
    ending: reader
    for endings, reader in {
        "md markdown mdown mkd mdx mdc qmd rmd": MARKDOWN,
        "rst rest": RST,
        "org": ORG,
        "adoc asciidoc": ASCIIDOC,
        "xml rss atom opml xsd xsl xslt plist csproj fsproj props xaml": XML,
        "json": JSON,
        "yaml yml": YAML,
        "csv tsv": Reader("table/2", "document", ROW_CUTS, parser="table"),
        "pdf": Reader("pdf/2", "document", PROSE_CUTS, parser="pdf"),
        "docx docm dotx": replace(MARKDOWN, version="docx/2", outline=one_section, parser="docx"),
        "html htm xhtml": replace(MARKDOWN, version="html/2", outline=one_section, parser="html"),
        "ipynb": replace(MARKDOWN, version="notebook/3", parser="notebook"),
        "jsonl": AGENT_LOG,
        "zip": CHAT_EXPORT,
    }.items()
    for ending in endings.split()
}
_CODE_ENDINGS = frozenset(
    "asm astro avsc awk bash bat bazel bicep bzl c capnp cc cfg cjs clj cljc cljs cmake cmd coffee conf "
    "containerfile cpp cr cs cshtml css cts cu cue cuh cxx d dart dhall dockerfile edn ejs el elm erb erl ex exs "
    "f90 fish fs fsx gd gemfile gemspec gleam glsl go gql gradle graphql groovy h haml hbs hcl heex hh hlsl hpp hrl "
    "hs hx hxx ini j2 java jenkinsfile jinja jinja2 jl js json5 jsonc jsonnet jsx justfile ksh kt kts lean less "
    "libsonnet liquid lisp lua m makefile mjs mk ml mli mm mojo mts nim ninja nix njk nu odin pas php pl pm pp "
    "prisma properties proto ps1 psm1 pug purs pxd py pyi pyw pyx r rake rakefile razor rb re rego res rkt rs sass "
    "sbt scala scm scss service sh slim smithy sol sql star styl sv svelte svh swift tcl templ tf tfvars thrift "
    "toml ts tsx twig v vagrantfile vala vb vbs vhd vhdl vim vue wat wgsl zig zsh".split()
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
