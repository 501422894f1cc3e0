"""The text of a Word paragraph as it shows: without what is deleted, struck out or hidden. No I/O."""

from collections.abc import Mapping

from lxml.etree import _Element as Element

from cortexd.formats.parsers import equations
from cortexd.formats.parsers.elements import at, attribute, is_on, name_of, value
from cortexd.formats.parsers.superscripts import lowered, raised, written_out

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_TEXT = frozenset(["del", "moveFrom", "pPr", "rPr", "txbxContent", "Fallback"])
# In half points. LibreOffice moves a run like this for a superscript; a long run is only being aligned.
_LEAST_SHIFT, _LONGEST_SHIFTED = 3, 8
# The font Symbol draws these in place of Latin letters: its "m" makes 5 μg.
_SYMBOL_FONT = str.maketrans(
    "abcdefghiklmnopqrstuwxyzDFGLPQSWXY£¥¬®°±³´¸¹»Ö", "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΞΨ≤∞←→°±≥×÷≠≈√"
)


def lineage_of(element: Element, style: str, styles: Mapping[str, Element]) -> list[Element]:
    """An element, its style, and the styles that this one is based on."""
    lineage = [element]
    while style in styles and styles[style] not in lineage:
        lineage.append(styles[style])
        style = value(lineage[-1], "basedOn")
    return lineage


def _as_symbols(text: str) -> str:
    return "".join(chr(ord(one) - 0xF000) if "\uf020" <= one <= "\uf0ff" else one for one in text).translate(
        _SYMBOL_FONT
    )


def _form_value(field: Element) -> str:
    """What a tick box or a list of an old-style form shows. Other fields hold theirs as text."""
    if (box := at(field, "checkBox")) is not None:
        return "☒" if is_on(at(box, "default" if at(box, "checked") is None else "checked")) else "☐"
    entries = [attribute(entry, "val") for entry in field.iterfind("{*}ddList/{*}listEntry")]
    chosen = int(value(field, "ddList/result") or value(field, "ddList/default") or 0)
    return "".join(entries[chosen : chosen + 1])


class ParagraphRuns:
    def __init__(self, styles: Mapping[str, Element], paragraph: list[Element]) -> None:
        self._styles = styles
        self._paragraph, *self._paragraph_styles = paragraph

    def text(self) -> str:
        return written_out(self._children(self._paragraph)).strip()

    def _children(self, element: Element) -> str:
        return "".join(self._one(child) for child in element)

    def _one(self, element: Element) -> str:
        match name := name_of(element):
            case "t":
                return element.text or ""
            case "r":
                return self._run(element)
            case "ffData":
                return _form_value(element)
            case "sym" if attribute(element, "font") == "Symbol":
                return _as_symbols(chr(int(attribute(element, "char"), 16)))
        return "" if name in _NOT_TEXT else _CHARACTERS.get(name) or equations.of_word(element, self._children)

    def _run(self, run: Element) -> str:
        lineage = [*lineage_of(run, value(run, "rPr/rStyle"), self._styles), *self._paragraph_styles]
        settings = {name_of(one): one for holder in reversed(lineage) for one in holder.iterfind("{*}rPr/*")}
        if any(is_on(settings[name]) for name in settings.keys() & {"strike", "dstrike", "vanish"}):
            return ""
        text, place = self._children(run), attribute(settings.get("vertAlign"), "val")
        shift = attribute(settings.get("position"), "val")
        if shift.lstrip("-").isdecimal() and int(shift.lstrip("-")) >= _LEAST_SHIFT and len(text) <= _LONGEST_SHIFTED:
            place = "subscript" if shift.startswith("-") else "superscript"
        if attribute(settings.get("rFonts"), "ascii") == "Symbol":
            text = _as_symbols(text)
        return text and {"superscript": raised, "subscript": lowered}.get(place, str)(text)
