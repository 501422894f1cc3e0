"""Takes out of a web page what is not its content."""

import re

from lxml.html import HtmlElement

from cortexd.formats.parsers.blocks import squeezed

_NEVER_READ = frozenset(
    "button canvas cortex-memory iframe nav noscript object private script style svg template title".split()
)
_AROUND_CONTENT = frozenset(["aside", "footer", "header"])
_ROLES = frozenset("banner complementary contentinfo dialog menu menubar navigation search".split())
_NAMES = re.compile(
    r"(?:^|[\s_-])(?:nav(?:bar|igation|header|footer)?|(?:main|top|side)?menu|\w*sidebar|breadcrumbs?|toc|footer"
    r"|masthead|pagination|pager|cookies?|consent|skip)(?:$|[\s_-])"
)
_CONTENT = ".//main | .//*[@role='main'] | .//article | .//h1"
_PAGER_LINKS = frozenset("contents index next prev previous up".split())
_PAGER_LABEL_LETTERS = 30


def _letters(element: HtmlElement) -> int:
    return sum(map(len, element.text_content().split()))


def _is_mostly_links(element: HtmlElement, share: float) -> bool:
    return sum(_letters(link) for link in element.iter("a") if link.get("href")) > share * _letters(element)


def _is_never_read(element: HtmlElement) -> bool:
    is_anchor = element.tag == "a" and element.text_content().strip() in ("¶", "#", "§", "🔗")
    return is_anchor or element.tag in _NEVER_READ or element.get("hidden") in ("", "hidden", "true")


def _is_a_pager(element: HtmlElement) -> bool:
    """Whether an element is a line such as "Next: …, Previous: …"."""
    if not any(link.get("rel") in _PAGER_LINKS for link in element.iterchildren("a")):
        return False
    label_letters = _letters(element) - sum(map(_letters, element.iter("a")))
    return label_letters <= _PAGER_LABEL_LETTERS and not element.xpath(_CONTENT)


def _holds_the_title(element: HtmlElement, title: str) -> bool:
    """Whether a header holds the title of the page or of a post, and not that of the site."""
    if element.tag != "header" or _is_mostly_links(element, 0.5):
        return False
    if any(squeezed(heading.text_content()) == title for heading in element.iter("h1")):
        return True
    titles = element.xpath("count(.//h1)")
    return bool(titles == element.xpath("count(//h1)") if titles else element.xpath(".//h2 | .//h3"))


def _is_boilerplate(element: HtmlElement, *, in_content: bool, page_letters: int, title: str) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}".lower()
    if element.get("role") in _ROLES and (not in_content or element.get("role") != "complementary"):
        return True
    if element.tag in ("p", "div") and _is_a_pager(element):
        return True
    if element.tag in _AROUND_CONTENT and not in_content:
        return not (element.xpath(".//main | .//article") or _holds_the_title(element, title))
    if element.tag in ("div", "ul", "ol", "table", "aside", "p", "a") and _NAMES.search(names):
        # A name proves little: "has-sidebar" wraps a whole page, and "cookies" may be a chapter.
        if element.xpath(_CONTENT):
            return False
        is_slight = not in_content and _letters(element) < max(300, page_letters / 10)
        return (is_slight and not element.xpath(".//h2 | .//pre")) or _is_mostly_links(element, 0.5)
    if element.tag in ("div", "ul", "table") and not in_content:
        # Links to other sites are somebody's reading list, and links within this one a menu.
        targets = [link.get("href", "") for link in element.iter("a")]
        is_local = len(targets) >= 3 and sum("//" in target for target in targets) < len(targets) / 2
        return is_local and _is_mostly_links(element, 0.9)
    return False


def content_of(page: HtmlElement, title: str) -> HtmlElement:
    """Strips navigation and scripts from `page`, in place, and returns its main content."""
    for element in [element for element in page.iterdescendants() if _is_never_read(element)]:
        element.drop_tree()
    mains = [main for main in page.xpath("//main | //*[@role='main']") if _letters(main)]
    root: HtmlElement = mains[0] if mains and all(mains[0] in main.iterancestors() for main in mains[1:]) else page
    page_letters, waiting = _letters(root), [(child, root is not page) for child in root]
    while waiting:
        element, in_content = waiting.pop()
        if _is_boilerplate(element, in_content=in_content, page_letters=page_letters, title=title):
            element.drop_tree()
        else:
            waiting += [(child, in_content or element.tag in ("article", "main", "section")) for child in element]
    return root
