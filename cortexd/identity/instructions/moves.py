"""Decides which lines of an instruction file can be moved out. A line moves on evidence, and stays in doubt."""

import os
import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from cortexd import agents
from cortexd.common.dates import find_day
from cortexd.common.lazy_regex import regex
from cortexd.formats.readers.headings import trail_of
from cortexd.formats.readers.markdown import plain
from cortexd.identity.instructions import cues, evidence
from cortexd.identity.instructions.known_errors import is_an_error, known_errors
from cortexd.identity.instructions.outline import InstructionSection, Piece, imports_in, sections_of, without_code
from cortexd.wire import Layer

_LAYERS: dict[cues.Topic | None, Layer] = {"errors": "evolution", "history": "recall", "reference": "knowledge"}
_MIN_ENTRIES = 3
_MIN_SECTION_CHARS = 2000
_MIN_PROSE_CHARS = 800  # a list of short points is more likely to be rules
_DATED = regex(r"\W*(?:\d{4}-\d\d-\d\d|(?:On )?\w{3,9}\.? \d{1,2},? \d{4}|(?:On )?\d{1,2} \w{3,9} \d{4})")


class SectionMove(NamedTuple):
    layer: Layer
    title: str
    heading: str
    """The title with the titles above it."""
    text: str
    ranges: list[tuple[int, int]]
    written: int | None


def _by_heading(titles: list[str]) -> cues.Topic | None:
    """A section's topic by its nearest heading that has one, unless that only hints at reference."""
    found: cues.Topic | None = None
    for title in titles:
        topic = cues.topic_of(title)
        if topic and (topic != "reference" or not found or (found == "rules" and cues.says_reference(title))):
            found = topic
    is_inherited = found == "reference" and not cues.topic_of(titles[-1]) and not any(map(cues.says_reference, titles))
    return "rules" if is_inherited and cues.is_about_commands(titles[-1]) else found


def _by_content(section: InstructionSection, title: str) -> cues.Topic | None:
    pieces = [piece for piece in section.pieces if piece.shape not in ("rule", "columns")]
    text = "".join(piece.text for piece in section.pieces)
    entries = [piece for piece in pieces if piece.shape != "code"]
    if _are_most(sum(bool(_DATED.match(piece.text)) for piece in entries), len(entries)):
        return "history"
    if _are_most(sum(known.is_sure for known in known_errors(title, text)), len(entries) // 2):
        return "errors"
    ruling = sum(len(piece.text) for piece in entries if cues.obliges(piece.text) or cues.commands(piece.text))
    prose = sum(len(piece.text) for piece in pieces if piece.shape in ("prose", "row"))
    is_long = len(text) >= _MIN_SECTION_CHARS or (prose >= _MIN_PROSE_CHARS and not ruling)
    return "reference" if is_long and not cues.is_about_commands(title) and ruling < 0.15 * len(text) else None


def _are_most(count: int, total: int) -> bool:
    return count >= max(_MIN_ENTRIES, 0.7 * total)


def _must_stay(piece: Piece, topic: cues.Topic, *, is_labelled: bool) -> bool:
    text = piece.text
    if piece.shape == "other" or "<!--" in text or piece.is_hidden or imports_in(text) or not cues.is_english(text):
        return True
    if piece.shape == "code":
        return any(
            cues.obliges(comment)
            for comment in re.findall(r"(?:#|//) *([A-Z]{2}.*|(?i:always|never|don't|do not) .*)", text)
        )
    if piece.shape in ("prose", "item") and cues.requires(text) and not (topic == "errors" and _is_a_fix(text)):
        return True
    if topic == "errors":  # a fix is in the imperative too, but holds only for its error
        is_of_a_fix = _is_a_fix(text) or is_labelled or piece.shape == "step"
        return cues.obliges(text) or (cues.commands(text) and not is_of_a_fix)
    return cues.obliges(text) or (piece.shape in ("prose", "item") and cues.commands(text))


def _is_a_fix(text: str) -> bool:
    return bool(re.search(r"(?i)fix|solution|workaround|error|fail|→|->", text) or any(known_errors("", text)))


def _staying(section: InstructionSection, topic: cues.Topic, title: str) -> set[int]:
    """The pieces that stay: the rules, what a rule introduces, and what introduces a rule."""
    pieces = section.pieces
    groups = {piece.group: at for at, piece in reversed(list(enumerate(pieces)))}
    labelled = {after.group for piece, after in pairwise(pieces) if _introduces(piece) and _is_a_fix(piece.text)}
    staying = {at for at, piece in enumerate(pieces) if _must_stay(piece, topic, is_labelled=piece.group in labelled)}
    of_an_error = labelled | {piece.group for piece in pieces[:1] if is_an_error(title)}
    shown = (evidence.shows(piece, topic, is_of_an_error=piece.group in of_an_error) for piece in pieces)
    staying |= {at for at, is_shown in enumerate(shown) if not is_shown}
    introduced = set()
    for at, piece in enumerate(pieces):
        if piece.group in introduced:
            staying.add(at)
        if at in staying and _introduces(piece):
            introduced.add(piece.group + 1)
    for first in {groups[pieces[at].group] for at in staying}:
        if pieces[first].shape == "columns":
            staying.add(first)
        if first and _introduces(pieces[first - 1]):
            staying.add(first - 1)
    return staying


def _introduces(piece: Piece) -> bool:
    text = without_code(piece.text).strip()
    return piece.shape == "prose" and (text.rstrip("*_").endswith(":") or bool(re.fullmatch(r"\*\*[^*]+\*\*", text)))


def _leaving(section: InstructionSection, name: str, *, has_title: bool) -> tuple[cues.Topic | None, list[Piece]]:
    titles = tuple(map(plain, section.titles))
    title = titles[-1] if titles else ""
    topic = _by_heading([os.path.splitext(name)[0], *titles[has_title:]])
    topic = topic or (_by_content(section, title) if section.titles else None)
    if not topic or topic == "rules" or section.is_hidden or cues.obliges(title):
        return None, []
    staying = _staying(section, topic, title)
    return topic, [piece for at, piece in enumerate(section.pieces) if at not in staying]


def moves_in(lines: list[str], name: str) -> list[SectionMove]:
    """The moves for one file. Their ranges count lines from 0, and exclude their end."""
    if not cues.is_english("".join(lines)):
        return []
    sections = sections_of(lines)
    # "Acme API guidelines" at the top of CLAUDE.md is the project's name, and no topic.
    has_title = [section.level for section in sections].count(1) == 1 and sections[1].level == 1
    stems = (agent.instruction_file.partition(".")[0] for agent in agents.every() if agent.instruction_file)
    has_title = has_title and name.upper().startswith(tuple(stems))
    moves: list[SectionMove] = []
    kept_level = 0  # of the nearest heading below that stays
    for section in reversed(sections):
        topic, leaving = _leaving(section, name, has_title=has_title)
        goes = bool(topic) and len(leaving) == len(section.pieces) and section.level >= max(1, kept_level)
        ranges = [(section.start, section.end)] if goes else [*_joined(leaving, section, lines)]
        if any(piece.shape not in ("rule", "columns") for piece in leaving):
            moves.append(_move(section, name, _LAYERS[topic], leaving, ranges))
        elif goes and moves and moves[-1].ranges[0][0] == section.end:
            moves[-1].ranges[0] = (section.start, moves[-1].ranges[0][1])
            moves[-1] = moves[-1]._replace(text=_heading_line(section) + moves[-1].text)
        else:
            goes = False
        kept_level = min(kept_level, section.level) if goes else section.level
    return moves[::-1]


def _joined(leaving: list[Piece], section: InstructionSection, lines: list[str]) -> Iterator[tuple[int, int]]:
    """The line ranges of the leaving pieces. A list that keeps an item keeps its closing blank line."""
    staying = {piece.group for piece in set(section.pieces).difference(leaving)}
    spans: list[int] = []
    for piece in leaving:
        end = piece.end
        while piece.group in staying and end > piece.start + 1 and not lines[end - 1].strip():
            end -= 1
        spans += range(piece.start, end)
    for _, run in groupby(enumerate(spans), key=lambda pair: pair[1] - pair[0]):
        places = [at for _, at in run]
        yield places[0], places[-1] + 1


def _heading_line(section: InstructionSection) -> str:
    return f"{'#' * section.level} {section.titles[-1]}\n\n" if section.titles else ""


def _move(
    section: InstructionSection, name: str, layer: Layer, leaving: list[Piece], ranges: list[tuple[int, int]]
) -> SectionMove:
    groups, going = {piece.group for piece in leaving}, set(leaving)
    shown = (p for p in section.pieces if p in going or (p.shape == "columns" and p.group in groups))
    titles = [plain(title) for title in section.titles]
    day = find_day(titles[-1]) if titles and layer == "recall" else None
    text = _heading_line(section) + "".join(piece.text for piece in shown)
    title = section.titles[-1] if titles else ""
    return SectionMove(layer, title, trail_of(titles) or name, text, ranges, day.start if day else None)
