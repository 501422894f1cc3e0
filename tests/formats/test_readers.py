"""Promise: each kind of file gives its content, its structure and its place, and none of its furniture."""

import io
import json
import random
from contextlib import suppress

import pytest
from docx.oxml import parse_xml
from hypothesis import given
from hypothesis import strategies as st

from cortexd.formats import block_passages
from cortexd.formats.parsers import html, notebook, table
from cortexd.formats.readers import reader_for
from cortexd.text.chunking import MAX_PASSAGE_CHARS
from cortexd.text.outline import SkipFileError
from cortexd.text.passages import to_passages
from support.documents import pdf, word
from support.harness import write

WORDS = "valve pump gauge seal rotor flange gasket bearing nozzle filter".split()
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def body(page, rows=6):
    rng = random.Random(page)
    return [f"Check the {' and the '.join(rng.sample(WORDS, 3))} for item {page}-{row}." for row in range(rows)]


def text_of(drawers):
    return "\n".join(drawer["text"] for drawer in drawers)


@pytest.mark.parametrize(
    ("header", "footer"),
    [
        ("ACME Pump Manual", "Page {} of 12"),
        ("ACME Pump Manual | Revision 4 | {}", "- {} -"),
        (lambda page: f"{page + 7} ACME" if page % 2 else f"ACME chapter {WORDS[page // 2]} {page + 7}", None),
        (lambda page: f"ACME {'Intro' if page < 7 else 'Repair'}", lambda page: "i ii iii iv".split()[page % 4]),
        (None, "Page {} | ACME Confidential"),
    ],
)
def test_a_pdf_keeps_its_pages_and_drops_running_headers(read, header, footer):
    pages = [body(page) for page in range(1, 13)]
    drawers = read("Manual.PDF", pdf(pages, header=header, footer=footer))
    assert [(drawer["page"], drawer["text"].split("\n")) for drawer in drawers] == list(enumerate(pages, 1))


def test_what_only_looks_like_a_running_header_stays(read):
    pages = [[f"# Chapter {page}", f"Step {page} needs torque {page}.", *body(page, 55)] for page in range(1, 7)]
    kept = text_of(read("a.pdf", pdf(pages))).split()
    assert kept == " ".join(line.removeprefix("# ") for page in pages for line in page).split()
    assert len(read("b.pdf", pdf([["The same words."]] * 4))) == 4


@pytest.mark.parametrize("bookmarks", [False, True])
def test_a_pdf_has_headings_by_bookmark_or_by_size(read, bookmarks):
    pages = [["# Priming", *body(1, 3), "# Draining", *body(2, 3)], [], body(3)]
    drawers = read("a.pdf", pdf(pages, bookmarks=bookmarks))
    assert [(drawer["page"], drawer["heading"]) for drawer in drawers] == [
        (1, "Priming"),
        (1, "Draining"),
        (3, "Draining"),
    ]


def test_a_page_put_in_front_keeps_the_ids_and_moves_the_numbers(read):
    before = read("a.pdf", pdf([body(1), body(2)]))
    after = read("a.pdf", pdf([body(9), body(1), body(2)]))
    assert [(drawer["id"], drawer["page"]) for drawer in after[1:]] == [(d["id"], d["page"] + 1) for d in before]


def test_a_word_file_keeps_headings_lists_and_tables(read):
    def fill(document):
        document.sections[0].header.paragraphs[0].text = "Letterhead"
        document.add_heading("Handbook", 0)
        document.add_paragraph("Contents", "TOC Heading")
        document.add_heading("Leave", 1)
        for style, text in (("List Bullet", "Ask early"), ("List Number", "Fill in"), ("List Number", "Hand in")):
            document.add_paragraph(text, style)
        rows = [["Role", "Days", "Password"], ["Clerk", "28", "hunter2x"], ["Chief", "30", ""]]
        for row, texts in zip(document.add_table(3, 3).rows, rows, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
        document.add_heading("Sick days", 2)
        document.add_paragraph("Call by ")._p.extend(
            parse_xml(f"<w:{change} {W}><w:r><w:{tag}>{text}</w:{tag}></w:r></w:{change}>")
            for change, tag, text in (("del", "delText", "noon"), ("ins", "t", "nine."))
        )
        control = f"<w:sdt {W}><w:sdtContent><w:p><w:r><w:t>In a control.</w:t></w:r></w:p></w:sdtContent></w:sdt>"
        document.element.body.append(parse_xml(control))

    leave, sick = read("a.DOCX", word(fill))
    assert (leave["heading"], sick["heading"]) == ("Handbook > Leave", "Handbook > Leave > Sick days")
    assert "Contents" not in leave["text"]
    assert "- Ask early\n1. Fill in\n2. Hand in" in leave["text"]
    assert "Role: Clerk | Days: 28 | Password: [REDACTED]\nRole: Chief | Days: 30" in leave["text"]
    assert sick["text"] == "## Sick days\n\nCall by nine.\n\nIn a control."
    assert "Letterhead" not in text_of([leave, sick])


PAGE = """<!doctype html><html><head><title>Site</title><style>p {{ color: red }}</style></head>
<body class="has-sidebar"><header><a href="/">Furniture</a></header><nav>Furniture</nav>
<div class="cookie-banner">Furniture</div><div role="navigation">Furniture</div>
<ul><li><a href="/a">Furniture</a><li><a href="/b">Furniture</a><li><a href="/c">Furniture</a></ul>
<{0} class="nav-content"><h1>Café guide<a href="#top">¶</a></h1><!-- Furniture --><script>Furniture()</script>
<p>Grind <b>fin</b>ely &amp;
   tamp.<private>Furniture</private><p hidden>Furniture</p>
<section id="cookies"><h2>Cookies</h2><ol><li>Mix<ul><li>well</ul><li><p>Bake</ol>
<table><tr><th>Tray<th>Heat<tr><td>Top<td>180</table>
<pre>if hot:
    # wait</pre></section></{0}><aside>Furniture</aside><footer>Furniture</footer></body></html>
"""


@pytest.mark.parametrize("wrapper", ["main", "div"])
def test_a_web_page_loses_its_navigation_and_keeps_its_lines(read, wrapper):
    guide, cookies = read("a.HTML", PAGE.format(wrapper))
    assert (guide["text"], guide["lines"]) == ("# Café guide\n\nGrind finely & tamp.", [5, 6])
    assert (cookies["heading"], cookies["lines"]) == ("Café guide > Cookies", [8, 11])
    assert cookies["text"].split("\n\n")[1:] == [
        "1. Mix\n  - well\n2. Bake",
        "Tray | Heat\nTray: Top | Heat: 180",
        "if hot:\n    # wait",
    ]


def test_a_web_page_is_read_in_the_encoding_that_it_really_has(read):
    page = '<meta charset="koi8-r"><p>Привет</p></body></html><p>after the end'
    assert text_of(read("a.htm", page.encode("koi8-r"))) == text_of(read("b.htm", page)) == "Привет\n\nafter the end"


@pytest.mark.parametrize(
    "page",
    [
        "<title>Pumps</title><section><p>Prime first.</section>",
        "<body><header><h1>Pumps</h1></header><p>Prime first.",
        "<div><h1>Pumps</h1><a rel=up href=..></a></div><p>Prime first.",
        "<body><header><h1>Site</h1></header><article><h1>Pumps</h1>Prime first.</article><aside><h1>Ads</h1></aside>",
    ],
)
def test_a_page_keeps_its_own_title_and_not_its_sites(read, page):
    assert text_of(read("a.html", page)) == "# Pumps\n\nPrime first."


def test_a_title_block_stays_above_chapters_of_the_same_rank(read):
    page = "<title>Pumps</title><body><header><h1>Pumps</h1><p>Second edition</header><h1>Priming</h1>Prime first."
    assert text_of(read("a.html", page)).split() == "# Pumps Second edition # Priming Prime first.".split()


def test_a_line_of_next_and_previous_links_goes_and_a_sentence_with_one_stays(read):
    link = '<a href="b.html" rel="next">Draining</a>'
    page = f"<p>Next: {link}, Up: <a href=a.html>Pumps</a><p>Before any frost comes, read about {link} twice."
    assert text_of(read("a.html", page)) == "Before any frost comes, read about Draining twice."


def test_a_reading_list_is_no_menu(read):
    links = "".join(f'<li><a href="https://example.com/{name}">On the {name}</a>' for name in WORDS)
    assert text_of(read("a.html", f"<ul>{links}</ul>")).count("On the") == len(WORDS)


TABLE = 'name,city,note\nAndré,Köln,"says ""hi"", twice"\nBea,,"two\nlines"\n'
ROWS = 'name: André | city: Köln | note: says "hi", twice\nname: Bea | note: two lines'


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.replace(",", ";").replace('"; t', '", t'),
        TABLE.replace(",", "\t").replace('"\t t', '", t'),
        "sep=|\n" + TABLE.replace(",", "|").replace('"| t', '", t'),
        "\n,,\n" + TABLE.replace("\nBea", "\n\nBea"),
        "Staff list\n\n" + TABLE,
    ],
)
def test_each_row_of_a_table_names_its_columns(read, content):
    assert text_of(read("a.CSV", content)).removeprefix("Staff list\n") == ROWS


def test_a_table_without_a_header_keeps_its_first_row_and_decimal_commas_split_nothing(read):
    [drawer] = read("a.csv", "\nbolt;1,50\nnut;0,25\n")
    assert (drawer["text"], drawer["lines"]) == ("bolt | 1,50\nnut | 0,25", [2, 3])


def test_a_notebook_keeps_prose_code_and_errors_and_drops_bulk(read):
    outputs = [
        {"output_type": "stream", "text": ["row\n"] * 500},
        {"output_type": "display_data", "data": {"image/png": "QUJD" * 500, "text/plain": "<Figure size 1x1>"}},
        {"output_type": "execute_result", "data": {"text/plain": ["0.93"]}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'age'", "traceback": ["\x1b[31mlong"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Churn\n", "![](data:image/png;base64,QUJD)"]},
        {"cell_type": "code", "source": "# no heading\nfit()", "outputs": outputs},
    ]
    [drawer] = read("a.ipynb", json.dumps({"cells": cells}))
    assert drawer["heading"] == "Churn"
    assert (
        drawer["text"].replace("```", "").split()
        == "# Churn ![](data:image/png,…) # no heading fit() 0.93 KeyError: 'age'".split()
    )


RST = (
    "=====\nGuide\n=====\n\nCafé.\n\nSetup\n-----\n\nCall :func:`~pkg.run` as `shown <http://x>`_.\n\nUse\n---\n\nGo.\n"
)


def test_restructuredtext_is_cut_at_headings_and_embedded_without_markup(read, stored):
    assert [drawer["heading"] for drawer in read("a.rst", RST)] == ["Guide", "Guide > Setup", "Guide > Use"]
    assert stored("plain")[1].endswith("Call pkg.run as shown .")


def test_a_deep_value_is_filed_under_its_keys(read):
    options = {f"option_{number}": "a plain value" for number in range(60)}
    as_yaml = "name: x\nservices:\n  db:\n" + "".join(f"    {key}: {value}\n" for key, value in options.items())
    as_json = json.dumps({"name": "x", "services": {"db": options}}, indent=2)
    for name, content in (("a.yml", as_yaml), ("a.json", as_json)):
        drawers = read(name, content)
        assert {drawer["heading"] for drawer in drawers if "option_" in drawer["text"]} == {"services > db"}
        assert text_of(drawers).split() == content.split()


def test_json_on_one_line_with_escapes_is_found_by_its_words(read, client):
    content = json.dumps([{"id": number, "city": "Zürich 東京" * (number == 90)} for number in range(200)])
    read("a.json", content.replace(" ", ""))
    assert "Zürich" in client.search("東京")["results"][0]["text"]


SAMPLES = {
    "a.rst": RST,
    "a.csv": TABLE + "Chloé,Besançon,Will pay €50 at the café\n",
    "a.html": PAGE.format("main"),
    "a.json": '{\n "note": "André’s café is très naïve, déjà"\n}\n',
    "a.yaml": "# André’s café is très naïve, déjà\nkey: [broken\n",
    "a.ipynb": '{"cells": [\n{"cell_type": "markdown", "source": "André’s café is très naïve, déjà"}]}',
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_as_people_save_it_reads_like_a_clean_one(notes, mine, stored, name):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        for ending, line_end in ((name, "\n"), (name.upper(), "\r\n")):
            write(notes / f"{encoding}{len(line_end)}{ending}", SAMPLES[name].replace("\n", line_end).encode(encoding))
    assert mine(notes)["files"] == 8
    found = stored("first_line || heading || text")
    assert found == found[: len(found) // 8] * 8


@pytest.mark.parametrize("name", ["a.txt", "a.rst", "a.yaml", "a.json", "a.csv", "a.html"])
@pytest.mark.parametrize(
    "sentence", ["接続プールが枯渇したので移行に失敗しました。", "การเชื่อมต่อล้มเหลว", "The pool ran dry. "]
)
def test_text_without_spaces_or_line_ends_is_cut_into_fair_pieces(read, name, sentence):
    text = "".join(f"{number}{sentence}" for number in range(300))
    pieces = [drawer["text"] for drawer in read(name, text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert max(map(len, pieces)) <= MAX_PASSAGE_CHARS
    assert len(text) / len(pieces) > 100
    assert not sentence.endswith("。") or all(piece.endswith("。") for piece in pieces)


@pytest.mark.parametrize("name", ["a.rst", "a.yaml", "a.json"])
@pytest.mark.parametrize("piece", ["`", ":a", "= ", "\n", " ", "#\n", "a:\n", "\\", "\n\n===\n", " a"])
def test_repetitive_files_do_not_hang_a_reader(name, piece):
    with suppress(SkipFileError):
        assert to_passages(f"a {piece * 90_000}\n\nend", reader_for(name), keep_noise=True)[-1].text.endswith("end")


PIECES = ["<table>", "<tr>", "<td>", "<ol start=x>", "<li>", "</ol>", "<h1>", "<pre>", "<br>", "<main>", "<private>"]
PIECES += ["</private>", "<nav>", "\n", "\r", '"', ",", ";", "\0", "word", '{"cells":[', '{"source":', "}", "]}"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)), st.sampled_from([html, table, notebook]))
def test_any_text_gives_passages_or_a_reason(pieces, parser):
    try:
        blocks = list(parser.parse(io.BytesIO("".join(pieces).encode())))
        passages = block_passages.passages_of(blocks, reader_for("a.html"), lambda _: [])
    except SkipFileError as reason:
        assert str(reason)  # noqa: PT017
    else:
        assert all(passage.text.strip() and 0 < passage.first_line <= passage.last_line for passage in passages)


def test_secrets_and_private_text_do_not_get_in_through_a_document(palace, notes, mine, stored):
    lines = ["Open text.", "token: ghp_" + "a1" * 18, "<private>", "# Hidden title", "hidden", "</private>", "The end."]
    write(notes / "a.pdf", pdf([lines[:4], lines[4:]]))
    write(notes / "a.docx", word(lambda d: [d.add_heading(x) if "#" in x else d.add_paragraph(x) for x in lines]))
    write(notes / "a.csv", "\n".join(lines))
    assert mine(notes)["files"] == 3
    everything = " ".join(stored("text || plain || heading")).lower()
    assert ("ghp_" in everything, "hidden" in everything, " ".join(stored()).count("The end.")) == (False, False, 3)
