"""Names in XML without their namespace, which differs between strict and ordinary Word files."""

from lxml.etree import _Element as Element


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def attribute(element: Element | None, name: str) -> str:
    values = element.items() if element is not None else []
    return next((value for key, value in values if key.endswith(f"}}{name}")), "")


def at(element: Element, path: str) -> Element | None:
    return element.find("/".join(f"{{*}}{step}" for step in path.split("/")))


def value(element: Element, path: str, default: str = "") -> str:
    """The `val` of the element at `path`, which is how Word stores a setting."""
    return default if (found := at(element, path)) is None else attribute(found, "val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")
