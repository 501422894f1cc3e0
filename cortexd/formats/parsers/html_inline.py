"""Rewrites the parts of a web page whose text alone would mislead: struck or raised text, equations and forms."""

import re
from collections import defaultdict

from lxml.html import HtmlElement

from cortexd.common.masking.tables import is_secret_cell
from cortexd.formats.parsers import equations
from cortexd.formats.parsers.elements import name_of
from cortexd.formats.parsers.superscripts import APART, DOWN, UP

_AS_STYLE = {"del": "s", "strike": "s", "s": "s", "sup": "sup", "sub": "sub"}
_STYLE = re.compile(r"text-decoration(?:-line)?\s*:[^;]*(line-through)|vertical-align\s*:\s*(super|sub)\b", re.I)
_NAMED = {"line-through": "s", "super": "sup", "sub": "sub"}
# A rule for one class, as word processors export them. One with conditions may not apply.
_CLASS_RULE = re.compile(r"(?:^|(?<=\}))\s*+(?:span)?\.([\w-]++)\s*+\{([^{}]*+)(?=\})")
_NO_VALUE = frozenset("button file hidden image password reset search submit".split())


def _looks_in(style: str) -> set[str]:
    return {_NAMED[(found[1] or found[2]).lower()] for found in _STYLE.finditer(style)}


def _form_value(field: HtmlElement) -> str:
    if field.tag == "select":
        return ", ".join(option.text_content() for option in field.iter("option") if "selected" in option.attrib)
    if (kind := field.get("type", "").lower()) in ("checkbox", "radio"):
        is_a_switch = field.get("class") and not field.get("name") and "disabled" not in field.attrib  # of a menu
        return "" if is_a_switch else "☒" if "checked" in field.attrib else "☐"
    # Masking knows a secret by its name, which is not shown.
    shown = "" if kind in _NO_VALUE else field.get("value", "")
    return "" if any(is_secret_cell(field.get(name, ""), shown) for name in ("name", "id")) else shown


def _replace(element: HtmlElement, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "span", text


def _enclose(element: HtmlElement, marks: tuple[str, str]) -> None:
    element.text = marks[0] + (element.text or "")
    element.append(closing := element.makeelement("span"))
    closing.text = marks[1]


def rewrite(page: HtmlElement) -> None:
    by_class: dict[str, set[str]] = defaultdict(set)
    for sheet in page.iter("style"):
        for name, style in _CLASS_RULE.findall(sheet.text or ""):
            by_class[name] |= _looks_in(style)
    for element in list(page.iterdescendants()):
        classes = element.get("class", "").split()
        looks = _looks_in(element.get("style", "")).union(*(by_class.get(name, ()) for name in classes))
        looks.add(_AS_STYLE.get(name := name_of(element), ""))
        if "hidden" in element.attrib:
            continue
        if "s" in looks or "katex-html" in classes:  # KaTeX draws an equation beside its MathML
            _replace(element, "")
        elif name == "math":
            _replace(element, f"{APART}{equations.of_mathml(element)}{APART}")
        elif name in ("input", "select"):
            _replace(element, (shown := _form_value(element)) and f" {shown} ")
        elif looks & {"sup", "sub"} and name not in ("td", "th", "div", "p") and element.text_content().strip():
            _enclose(element, UP if "sup" in looks else DOWN)
