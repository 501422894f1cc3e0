"""PDFs and Word files, made by other libraries than those that read them."""

import io

import docx
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas


def pdf(pages, *, header=None, footer=None, bookmarks=False, password=None):
    """A page is a list of lines, or None for a scan. A line that starts with "# " is a heading."""
    canvas = Canvas(file := io.BytesIO(), encrypt=password, invariant=True)
    for number, lines in enumerate(pages, 1):
        canvas.setFont("Helvetica", 9)
        for text, height in ((header, 810), (footer, 30)):
            if text:
                canvas.drawString(60, height, text(number) if callable(text) else text.format(number))
        if lines is None:
            canvas.drawImage(ImageReader(Image.new("L", (40, 40), 200)), 0, 0, 595, 842)
        for row, line in enumerate(lines or []):
            is_heading = line.startswith("# ")
            canvas.setFont("Helvetica", 16 if is_heading and not bookmarks else 10)
            canvas.drawString(60, 770 - 13 * row, line.removeprefix("# "))
            if is_heading and bookmarks:
                canvas.bookmarkPage(key := f"{number}-{row}")
                canvas.addOutlineEntry(line.removeprefix("# "), key)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def word(fill):
    fill(document := docx.Document())
    document.save(file := io.BytesIO())
    return file.getvalue()
