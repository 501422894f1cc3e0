"""Promise: reading changes no meaning. What comes out is what a person reads in the file."""

import io
from pathlib import Path

import pytest
from docx.oxml import parse_xml
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from cortexd.formats.parsers.right_to_left import Placed, in_reading_order
from support.documents import pdf, word

NAMESPACES = " ".join(
    f'xmlns:{prefix}="http://schemas.openxmlformats.org/{name}"'
    for prefix, name in (("w", "wordprocessingml/2006/main"), ("m", "officeDocument/2006/math"))
)
UP, DOWN = (f'<w:vertAlign w:val="{place}script"/>' for place in ("super", "sub"))


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def math(name, **parts):
    inside = (part if part.startswith("<") else f"<m:r><m:t>{part}</m:t></m:r>" for part in parts.values())
    return (
        f"<m:{name}>{''.join(f'<m:{key}>{part}</m:{key}>' for key, part in zip(parts, inside, strict=True))}</m:{name}>"
    )


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{kind}</w:ffData></w:fldChar></w:r>'


def text_of(drawers):
    return "\n".join(drawer["text"] for drawer in drawers)


def drawn(draw):
    draw(canvas := Canvas(file := io.BytesIO()))
    canvas.showPage()
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (run("10") + run("6", UP) + run(" rows"), "10^6 rows"),
        (run("10") + run("-", UP) + run("12", UP) + run("m"), "10^-12 m"),
        (run("10") + run("6", '<w:position w:val="8"/>'), "10^6"),
        (run("1") + run("st", UP) + run(" H") + run("2", DOWN) + run("O, 101") + run("2", DOWN), "1st H2O, 101_2"),
        (
            run("Keep ") + run("30", "<w:strike/>") + run("90", '<w:strike w:val="0"/>') + run("!", "<w:vanish/>"),
            "Keep 90",
        ),
        (run("3") + f"<m:oMath>{math('f', num='1', den='4')}</m:oMath>", "3 1/4"),
        (f"<m:oMath>{math('f', num='a+b', den=math('sSup', e='x', sup='2'))}</m:oMath>", "(a+b)/(x^2)"),
        (
            f"<m:oMath>{math('rad', deg='', e='2')}{math('nary', sub='0', sup='1', e=math('d', e='x'))}</m:oMath>",
            "√2∫_0^1 (x)",
        ),
        (run("5 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "5 μg"),
        (
            field("<w:checkBox><w:checked/></w:checkBox>") + run(" yes ") + field("<w:checkBox/>") + run(" no"),
            "☒ yes ☐ no",
        ),
        (field('<w:ddList><w:result w:val="1"/><w:listEntry w:val="S"/><w:listEntry w:val="XL"/></w:ddList>'), "XL"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_word_file(read, content, expected):
    paragraph = parse_xml(f"<w:p {NAMESPACES}>{content}</w:p>")
    assert text_of(read("a.docx", word(lambda document: document.element.body.append(paragraph)))) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("10<sup>6</sup>, 2<sup>n+1</sup>, 2<sup>2<sup>3</sup></sup>, CO<sub>2</sub>", "10^6, 2^(n+1), 2^(2^3), CO2"),
        ("In 1969<sup><a href=#n>[1]</a></sup>, Acme<sup>®</sup>", "In 1969[1], Acme®"),
        ("Keep <s>30</s><del>60</del><span style='text-decoration: line-through'>7</span><ins>90</ins>", "Keep 90"),
        (
            "<style>.a{text-decoration:line-through}.b{vertical-align:super}</style><b class=a>5</b>10<i class=b>6</i>",
            "10^6",
        ),
        ("<style>.on .a{text-decoration:line-through}</style><b class=a>Stays</b>", "Stays"),
        (
            "3<math><semantics><mfrac><mn>1</mn><mn>4</mn></mfrac><annotation>TeX</annotation></semantics></math>",
            "3 1/4",
        ),
        ("<math><msqrt><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn></msqrt></math>", "√(x^2+1)"),
        ("<table><tr><th>Size<th>Rows<tr><td>L<td>10<sup>6</sup></table>", "Size | Rows\nSize: L | Rows: 10^6"),
        ("Name <input value=Ada> <input type=password value=x1><input type=hidden value=x2>", "Name Ada"),
        ("Key <input name=api_key value=narwhal77> <input name=author value=Ada>", "Key Ada"),
        ("<select><option>S<option selected>XL</select><input type=checkbox checked>gift", "XL ☒ gift"),
    ],
)
def test_a_web_page(read, page, expected):
    assert text_of(read("a.html", page)) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Run it with --dry-", "run first."], "--dry-run"),
        (["See the ticket OPS-", "4312 first."], "OPS-4312"),
        (["It has more infor-", "mation now."], "information"),
        (["It is a well-", "known fault."], "well-known"),
        (["We re-sign each build, and will re-", "sign this one."], "will re-sign"),
        (["A data set or a base is no database, and this data-", "base is one."], "this database"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(read, lines, expected):
    assert expected in text_of(read("a.pdf", pdf([lines])))


def test_raised_and_struck_text_in_a_pdf(read):
    def draw(canvas):
        line = canvas.beginText(60, 700)
        for text, size, rise in (
            ("Keep 3090 of 10", 12, 0),
            ("6", 8, 5),
            (" rows in H", 12, 0),
            ("2", 8, -2),
            ("O", 12, 0),
        ):
            line.setFont("Courier", size)
            line.setRise(rise)
            line.textOut(text)
        canvas.drawText(line)
        canvas.line(96, 703.5, 110.4, 703.5)
        canvas.drawString(60, 650, "Underlined, and on a chart's line")
        canvas.line(60, 648, 130, 648)
        canvas.line(20, 653.5, 560, 653.5)

    assert (
        text_of(read("a.pdf", drawn(draw))).split()
        == "Keep 90 of 10^6 rows in H2O Underlined, and on a chart's line".split()
    )


def test_a_filled_form(read):
    def draw(canvas):
        for height, label in ((700, "Applicant"), (650, "Terms"), (600, "Account")):
            canvas.drawString(60, height, label)
        form = canvas.acroForm
        form.textfield(name="f1", tooltip="Full name", value="Ada Lovelace", x=200, y=695, height=18)
        form.textfield(name="unfilled", x=400, y=695, height=18)
        form.checkbox(name="agrees", checked=True, x=200, y=645)
        form.checkbox(name="newsletter", x=300, y=645)
        form.textfield(name="code", value="narwhal", fieldFlags="password", x=200, y=595, height=18)

    expected = ["Applicant", "Full name: Ada Lovelace", "Terms", "agrees: Yes", "Account"]
    assert [*filter(None, text_of(read("a.pdf", drawn(draw))).split("\n"))] == expected


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("2024 " + "نقل قاعدة البيانات في"[::-1], "نقل قاعدة البيانات في 2024"),
        ("לשרת"[::-1] + " (Postgres 16) " + "העברנו את המסד"[::-1], "העברנו את המסד (Postgres 16) לשרת"),
        ("The words " + "שלום עולם"[::-1] + " are a greeting", "The words שלום עולם are a greeting"),
    ],
)
def test_right_to_left_text_in_a_pdf(read, printed, expected):
    """`printed` goes from left to right, as a PDF has it."""
    assert in_reading_order([Placed(one, at, at + 1) for at, one in enumerate(printed)], 2) == expected
    if not (font := next(Path("/usr/share/fonts").rglob("DejaVuSans.ttf"), None)):
        pytest.skip("the font DejaVu Sans is not installed")
    pdfmetrics.registerFont(TTFont("DejaVu", font))
    content = drawn(lambda canvas: (canvas.setFont("DejaVu", 12), canvas.drawString(60, 700, printed)))
    assert text_of(read("a.pdf", content)) == expected
