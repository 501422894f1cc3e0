"""What stands on a PDF page besides its text: the values of a form, and lines that may strike text out."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from cortexd.formats.parsers.blocks import squeezed

_THICKEST_BAR = 2.5
_MAX_BARS = 500


class Bar(NamedTuple):
    left: float
    right: float
    height: float


def _annotations(page: pypdfium2.PdfPage, kind: int) -> Iterator[Any]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        if raw.FPDFAnnot_GetSubtype(annotation) == kind:
            yield annotation
        raw.FPDFPage_CloseAnnot(annotation)


def bars(page: pypdfium2.PdfPage) -> Iterator[Bar]:
    boxes = (path.get_bounds() for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1))
    drawn = [Bar(left, right, (low + high) / 2) for left, low, right, high in boxes if high - low < _THICKEST_BAR]
    yield from drawn if len(drawn) <= _MAX_BARS else ()  # so many make a drawing
    for annotation in _annotations(page, raw.FPDF_ANNOT_STRIKEOUT):
        for number in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, number, area := raw.FS_QUADPOINTSF())
            yield Bar(min(area.x1, area.x2), max(area.x1, area.x2), (area.y1 + area.y3) / 2)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return squeezed(buffer.raw[:-2].decode("utf-16-le", "replace"))


def form_values(page: pypdfium2.PdfPage) -> Iterator[tuple[str, float]]:
    """Each filled field as "name: value", with its height on the page."""
    for widget in _annotations(page, raw.FPDF_ANNOT_WIDGET) if page.formenv else ():
        field = (page.formenv.raw, widget)
        kind, flags = raw.FPDFAnnot_GetFormFieldType(*field), raw.FPDFAnnot_GetFormFieldFlags(*field)
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            is_filled = raw.FPDFAnnot_IsChecked(*field)
        else:
            is_filled = not (kind == raw.FPDF_FORMFIELD_TEXTFIELD and flags & raw.FPDF_FORMFLAG_TEXT_PASSWORD)
        if is_filled and (value := _string(raw.FPDFAnnot_GetFormFieldValue, *field)):
            name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, *field)
            name = name or _string(raw.FPDFAnnot_GetFormFieldName, *field).rpartition(".")[2]
            raw.FPDFAnnot_GetRect(widget, box := raw.FS_RECTF())
            yield f"{name.rstrip(':')}: {value}", (box.top + box.bottom) / 2
