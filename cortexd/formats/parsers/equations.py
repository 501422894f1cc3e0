"""Equations of Word and of MathML, as one would type them: 1/4, x^2, √(a+b). No I/O."""

from collections.abc import Callable

from lxml.etree import _Element as Element

from cortexd.formats.parsers.elements import at, name_of, value
from cortexd.formats.parsers.superscripts import APART, fraction, grouped, lowered, raised

_NOT_SHOWN = ("annotation", "annotation-xml", "mphantom")
_NO_BAR = " choose "
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), APART)


def _root(radicand: str, degree: str = "") -> str:
    return f"{APART}{grouped(radicand)}{raised(f'1/{degree}')}" if degree else f"√{grouped(radicand)}{APART}"


def _scripted(base: str, below: str, above: str) -> str:
    is_compound = any(sign in base for sign in "/+-−") and not base.startswith(("(", "["))
    return f"{grouped(base) if is_compound else base}{below and lowered(below)}{above and raised(above)}"


class _WordElement:
    """An element of a Word equation, with the text of its parts."""

    def __init__(self, element: Element, text_of: Callable[[Element], str]) -> None:
        self.element, self.text_of = element, text_of

    def __getitem__(self, name: str) -> str:
        return "" if (found := at(self.element, name)) is None else self.text_of(found)

    def each(self, parent: Element | None = None) -> list[str]:
        return [self.text_of(child) for child in (self.element if parent is None else parent).iterfind("{*}e")]

    def setting(self, name: str, default: str = "") -> str:
        return value(self.element, f"{name_of(self.element)}Pr/{name}", default)


_OF_WORD: dict[str, Callable[[_WordElement], str]] = {
    "oMath": lambda it: f"{APART}{it.text_of(it.element)}{APART}",
    "f": lambda it: fraction(it["num"], it["den"], _NO_BAR if it.setting("type") == "noBar" else "/"),
    **dict.fromkeys(["sSub", "sSup", "sSubSup"], lambda it: _scripted(it["e"], it["sub"], it["sup"])),
    "sPre": lambda it: _scripted("", it["sub"], it["sup"]) + it["e"],
    "limLow": lambda it: _scripted(it["e"], it["lim"], ""),
    "limUpp": lambda it: _scripted(it["e"], "", it["lim"]),
    "rad": lambda it: _root(it["e"], it["deg"]),
    "nary": lambda it: f"{_scripted(it.setting('chr', '∫'), it['sub'], it['sup'])} {it['e']}",
    "d": lambda it: it.setting("begChr", "(") + it.setting("sepChr", "|").join(it.each()) + it.setting("endChr", ")"),
    "acc": lambda it: it["e"] + it.setting("chr", "\u0302"),
    "bar": lambda it: it["e"] + "\u0305",
    "func": lambda it: f"{APART}{it['fName']}{APART}{it['e']}",
    "m": lambda it: "; ".join(", ".join(it.each(row)) for row in it.element.iterfind("{*}mr")),
    "eqArr": lambda it: "; ".join(it.each()),
}


def of_word(element: Element, text_of: Callable[[Element], str]) -> str:
    """An element of a Word file, whether or not it is part of an equation. `text_of` reads an element's children."""
    written = _OF_WORD.get(name_of(element))
    return written(_WordElement(element, text_of)) if written else text_of(element)


def of_mathml(element: Element) -> str:
    parts = [of_mathml(child) for child in element if name_of(child) not in _NOT_SHOWN]
    match name_of(element), parts:
        case "mfrac", [above, below]:
            return fraction(above, below, _NO_BAR if element.get("linethickness") in ("0", "0px", "0em") else "/")
        case "msub" | "munder", [base, below]:
            return _scripted(base, below, "")
        case "msup" | "mover", [base, above]:
            return _scripted(base, "", above)
        case "msubsup" | "munderover", [base, below, above]:
            return _scripted(base, below, above)
        case "msqrt", _:
            return _root("".join(parts))
        case "mroot", [radicand, degree]:
            return _root(radicand, degree)
        case "mfenced", _:
            return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
        case "mtable" | "mtr" as name, _:
            return ("; " if name == "mtable" else ", ").join(parts)
        case "mspace", _:
            return APART
    own = element.text or ""
    return (own if name_of(element) == "mtext" else own.strip()).translate(_INVISIBLE_OPERATORS) + "".join(parts)
