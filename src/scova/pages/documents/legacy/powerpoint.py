"""What do the slides of a PowerPoint 97-2003 file show? Not hidden slides and shapes, notes, or earlier saves."""

import struct
from dataclasses import dataclass, field

from scova.pages.documents.legacy.compound import Storage, u32
from scova.pages.documents.legacy.drawings import DRAWING, DrawingRecord, shapes
from scova.pages.documents.writer import ClosedDocument, HtmlWriter, NoDocument

_USER_EDIT, _SLIDE_LIST, _SLIDE_ENTRY, _SLIDE_SHOW, _SLIDE_DRAWING = 0x0FF5, 0x0FF0, 0x03F3, 0x03F9, 0x040C
_TEXT_BOX, _SHAPE_DATA, _PLACEHOLDER = 0xF00D, 0xF011, 0x0BC3
_TEXT_REFERENCE, _TEXT_HEAD, _WIDE_TEXT, _NARROW_TEXT = 0x0F9E, 0x0F9F, 0x0FA0, 0x0FA8
_TITLES = (0, 6)
_FURNITURE = (7, 8, 9, 10)  # The date, the slide's number, the footer and the header.
_IS_HIDDEN_SLIDE = 0x04
_EDIT_BYTES = 28  # One that has more points to its encryption.


@dataclass
class _Text:
    is_title: bool
    text: str = ""


@dataclass
class _Slide:
    """The text of its placeholders may lie in the list of slides, as `outline`."""

    id: int
    outline: list[_Text] = field(default_factory=list)


def read_ppt(top: Storage, writer: HtmlWriter) -> None:
    stream, user = top.stream("powerpoint document"), top.stream("current user")
    if "header" in top.entries and "persistentstorage directory" in top.entries:
        raise NoDocument("it is from PowerPoint 95, which is not read; save it in a newer format")
    data = memoryview(stream)
    places, document_id = _directory(stream, u32(user, 16))
    lists = (
        it
        for it in DrawingRecord.at(data, places[document_id]).children()
        if (it.kind, it.instance) == (_SLIDE_LIST, 0)
    )
    slides = [_Slide(-1)]
    for record in (record for listed in lists for record in listed.children()):
        if record.kind == _SLIDE_ENTRY:
            slides.append(_Slide(u32(bytes(record.data))))
        else:
            _gather(record, slides[-1].outline)
    if slides[1:] and not any(slide.id in places for slide in slides):
        raise ValueError("none of its slides can be found")
    for slide in slides:
        if slide.id in places:
            _write_slide(DrawingRecord.at(data, places.pop(slide.id)), slide.outline, writer)


def _directory(stream: bytes, at: int) -> tuple[dict[int, int], int]:
    """Where the newest version of each object lies, and the id of the document. Each save adds to the file."""
    places: dict[int, int] = {}
    document_id = u32(stream, at + 24)
    while (edit := DrawingRecord.at(memoryview(stream), at)).kind == _USER_EDIT:
        if len(edit.data) > _EDIT_BYTES:
            raise ClosedDocument("it needs a password")
        earlier, listed = struct.unpack_from("<II", edit.data, 8)
        numbers = (number for (number,) in struct.iter_unpack("<I", DrawingRecord.at(memoryview(stream), listed).data))
        for head in numbers:
            for key in range(head & 0xFFFFF, (head & 0xFFFFF) + (head >> 20)):
                places.setdefault(key, next(numbers, 0))
        if not 0 < earlier < at:
            break
        at = earlier
    return places, document_id


def _gather(record: DrawingRecord, texts: list[_Text]) -> None:
    if record.kind == _TEXT_HEAD:
        texts.append(_Text(int.from_bytes(record.data[:4], "little") in _TITLES))
    elif texts and record.kind in (_WIDE_TEXT, _NARROW_TEXT):
        texts[-1].text = str(record.data, "utf-16-le" if record.kind == _WIDE_TEXT else "latin-1", "replace")


def _write_slide(slide: DrawingRecord, outline: list[_Text], writer: HtmlWriter) -> None:
    show, drawing = slide.child(_SLIDE_SHOW), slide.child(_SLIDE_DRAWING, DRAWING)
    if not drawing or (show and show.data[10] & _IS_HIDDEN_SLIDE):
        return
    texts: list[_Text] = []
    for shape, is_hidden in shapes(drawing):
        box, placeholder = shape.child(_TEXT_BOX), shape.child(_SHAPE_DATA, _PLACEHOLDER)
        if box and not is_hidden and not (placeholder and placeholder.data[4] in _FURNITURE):
            for record in box.children():
                if record.kind == _TEXT_REFERENCE:
                    texts += outline[u32(bytes(record.data)) :][:1]
                else:
                    _gather(record, texts)
    writer.markup("<section>")
    for text in texts:
        for paragraph in text.text.split("\r"):
            writer.block("h2" if text.is_title else "p", paragraph)
    writer.markup("</section>")
