"""Which text of a PDF lies in a layer that is switched off?

PDFium gives such text like any other, and tells of a layer's state only by drawing it or not. So each run of text that
may be in a layer is drawn alone. A scan's invisible text has no ink in any layer, and stays.
"""

import ctypes
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

_LAYERS = b"/OCProperties"
_OBJECT_STREAM = re.compile(rb"/ObjStm\b.{0,400}?stream\r?\n", re.DOTALL)
_MAX_STREAM_BYTES = 16 << 20
_PIECE_BYTES = 16 << 10
_MAX_SIDE_PIXELS = 3000
_LAYER_MARK = "OC\0".encode("utf-16-le")

_Object = Any  # PDFium's handle to something that a page draws.


def may_have_layers(body: bytes) -> bool:
    """Few files have any, and looking at each object of each page would double the time for the rest."""
    return _LAYERS in body or any(_may_name_layers(body, found.end()) for found in _OBJECT_STREAM.finditer(body))


def _may_name_layers(body: bytes, start: int) -> bool:
    inflater, objects = zlib.decompressobj(), bytearray()
    try:
        while not inflater.eof and start < len(body) and len(objects) < _MAX_STREAM_BYTES:
            objects += inflater.decompress(body[start : (start := start + _PIECE_BYTES)])
    except zlib.error:
        return True  # It is encrypted, or packed in another way.
    return not inflater.eof or _LAYERS in objects


def drop_hidden_text(page: pypdfium2.PdfPage) -> None:
    """Switch off, in the loaded page, the text that a viewer does not show when it opens the file."""
    drawn = [raw.FPDFPage_GetObject(page, at) for at in range(raw.FPDFPage_CountObjects(page))]
    leaves = list(_leaves(drawn, ()))
    runs: defaultdict[tuple[int, ...], list[_Object]] = defaultdict(list)
    for leaf, forms in leaves:
        if raw.FPDFPageObj_GetType(leaf) == raw.FPDF_PAGEOBJ_TEXT and (key := (*forms, *_layer_marks(leaf))):
            runs[key].append(leaf)
    if not runs:
        return
    everything = [leaf for leaf, _ in leaves]
    _set_active(everything, False)
    hidden = [text for run in runs.values() if not _is_drawn(page, run) for text in run if _has_ink(page, text)]
    _set_active(everything, True)
    _set_active(hidden, False)


def _leaves(objects: list[_Object], forms: tuple[int, ...]) -> Iterator[tuple[_Object, tuple[int, ...]]]:
    """Each with the forms that it is in, any of which may belong to a layer."""
    for drawn in objects:
        if raw.FPDFPageObj_GetType(drawn) == raw.FPDF_PAGEOBJ_FORM:
            inside = [raw.FPDFFormObj_GetObject(drawn, at) for at in range(raw.FPDFFormObj_CountObjects(drawn))]
            yield from _leaves(inside, (*forms, ctypes.addressof(drawn.contents)))
        else:
            yield drawn, forms


def _layer_marks(drawn: _Object) -> Iterator[int]:
    for at in range(raw.FPDFPageObj_CountMarks(drawn)):
        mark, name = raw.FPDFPageObj_GetMark(drawn, at), (raw.FPDF_WCHAR * 3)()
        raw.FPDFPageObjMark_GetName(mark, name, len(_LAYER_MARK), ctypes.c_ulong())
        if bytes(name) == _LAYER_MARK:
            yield ctypes.addressof(mark.contents)


def _set_active(objects: list[_Object], is_active: bool) -> None:
    for drawn in objects:
        raw.FPDFPageObj_SetIsActive(drawn, is_active)


def _is_drawn(page: pypdfium2.PdfPage, run: list[_Object]) -> bool:
    _set_active(run, True)
    scale = min(1, _MAX_SIDE_PIXELS / max(page.get_size()))
    with closing(page.render(scale, fill_color=(0, 0, 0, 0), draw_annots=False, may_draw_forms=False)) as bitmap:
        _set_active(run, False)
        return bool(bitmap.to_numpy().any())


def _has_ink(page: pypdfium2.PdfPage, text: _Object) -> bool:
    if raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return False
    _set_active([text], True)
    handle = raw.FPDFTextObj_GetRenderedBitmap(page.pdf, None, text, 1)
    _set_active([text], False)
    if not handle:
        return False
    with closing(pypdfium2.PdfBitmap.from_raw(handle)) as bitmap:
        return bool(bitmap.to_numpy().any())
