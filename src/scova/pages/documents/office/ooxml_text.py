"""Which text does one part of an Office file show? Word, PowerPoint and drawings share the names of their elements."""

import re
from collections.abc import Callable

from scova.pages.documents.office.handlers import TRUE, Attributes, Paragraphs, Skip, attribute
from scova.pages.documents.office.word_styles import WordStyles, is_on, outline_tag
from scova.pages.documents.writer import HtmlWriter

_SEPARATORS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SLIDE_TITLES = ("title", "ctrTitle")
_SLIDE_FURNITURE = ("sldNum", "dt", "ftr", "hdr")
# What a property hides: the element that it lies in, or the one whose list of properties it lies in.
_PARENT, _OWNER = 2, 3
_HIDDEN_BY_CSS = re.compile(r"visibility\s*:\s*hidden")


class OfficeText(Paragraphs):
    """`drawn` gathers the relation ids of the charts and diagrams that are shown, and `notes` the notes referred to."""

    # Second copies for old readers, moved text, old formatting, pronunciation guides, tab stops, and a chart's numbers.
    skipped = frozenset(
        {"Fallback", "moveFrom", "pPrChange", "rPrChange", "tblPrChange", "trPrChange", "tcPrChange"}
        | {"rt", "tabs", "tabLst", "numCache", "numLit"}
    )
    separators = _SEPARATORS

    def __init__(self, writer: HtmlWriter, styles: WordStyles | None = None) -> None:
        super().__init__(writer)
        self.drawn: list[str] = []
        self.notes: set[tuple[str, str]] = set()
        # Given the relation id of another file whose content Word shows in this place.
        self.insert_chunk: Callable[[str], None] = lambda _: None
        self._styles = styles or WordStyles()
        self._placeholder = ""
        self._in_text = self._in_row_properties = self._in_shape_properties = False
        self._hidden = False
        self._hidden_paragraphs = [False]

    def method(self, event: str, name: str) -> Callable[..., Skip] | None:
        if event == "start" and name.startswith("filtered"):  # A series or category that a chart's filter takes out.
            return lambda _: True
        return super().method(event, name)

    def start_sld(self, attributes: Attributes) -> bool:
        return attributes.get("show", "1") not in TRUE

    def start_nvSpPr(self, _: Attributes) -> None:
        self._in_shape_properties = True

    def end_nvSpPr(self) -> None:
        self._in_shape_properties = False

    start_nvGrpSpPr = start_nvGraphicFramePr = start_nvCxnSpPr = start_nvPicPr = start_nvSpPr
    end_nvGrpSpPr = end_nvGraphicFramePr = end_nvCxnSpPr = end_nvPicPr = end_nvSpPr

    def start_cNvPr(self, attributes: Attributes) -> Skip:
        """It lies in its shape's properties, or in Word directly in the shape."""
        levels = _OWNER if self._in_shape_properties else _PARENT
        self._in_shape_properties = False
        return attributes.get("hidden") in TRUE and levels

    start_docPr = start_cNvPr

    def start_shape(self, attributes: Attributes) -> bool:
        return bool(_HIDDEN_BY_CSS.search(attributes.get("style", "")))

    start_rect = start_roundrect = start_oval = start_group = start_shape

    def start_ph(self, attributes: Attributes) -> None:
        self._placeholder = attributes.get("type", "")

    def end_sp(self) -> None:
        self._placeholder = ""

    def start_chart(self, attributes: Attributes) -> None:
        self.drawn.append(attribute(attributes, "id") or attribute(attributes, "dm"))

    start_relIds = start_chart

    def start_altChunk(self, attributes: Attributes) -> None:
        self.insert_chunk(attribute(attributes, "id"))

    def start_tbl(self, _: Attributes) -> None:
        self.writer.markup("<table>")

    def end_tbl(self) -> None:
        self.writer.markup("</table>")

    def start_tr(self, _: Attributes) -> None:
        self.writer.markup("<tr>")

    def start_tblStyle(self, attributes: Attributes) -> Skip:
        if hides := self._styles.hides(attribute(attributes, "val")):
            self.end_tbl()
        return hides and _OWNER

    def start_trPr(self, _: Attributes) -> None:
        self._in_row_properties = True

    def end_trPr(self) -> None:
        self._in_row_properties = False

    def start_del(self, attributes: Attributes) -> Skip:
        """Deleted text; among a row's properties, it or `hidden` stands for the whole row."""
        if self._in_row_properties and is_on(attributes):
            self._in_row_properties = False
            return _OWNER
        return True

    start_hidden = start_del

    def start_tc(self, attributes: Attributes) -> bool:
        """A cell that a merged one covers may still hold text."""
        if not (is_covered := attributes.get("hMerge") in TRUE or attributes.get("vMerge") in TRUE):
            self.writer.markup("<td>")
        return is_covered

    def end_tc(self) -> None:
        self.writer.markup("</td>")

    def start_vMerge(self, attributes: Attributes) -> Skip:
        return attribute(attributes, "val") != "restart" and _OWNER

    def start_p(self, _: Attributes) -> None:
        self._hidden = False
        self._hidden_paragraphs.append(False)
        self.open_block("h2" if self._placeholder in _SLIDE_TITLES else "p")

    def end_p(self) -> None:
        self._in_text = self._hidden = False
        self._hidden_paragraphs.pop()
        self.close_block()

    def start_pStyle(self, attributes: Attributes) -> None:
        style = attribute(attributes, "val")
        self._hidden_paragraphs[-1] = self._styles.hides(style)
        self._retag(self._styles.heading_tags.get(style, "p"))

    def start_outlineLvl(self, attributes: Attributes) -> None:
        self._retag(outline_tag(attributes))

    def _retag(self, tag: str) -> None:
        if self.open_tags:
            self.open_tags[-1] = tag

    def start_r(self, _: Attributes) -> None:
        self._hidden = self._hidden_paragraphs[-1]

    def start_rStyle(self, attributes: Attributes) -> None:
        self._hidden |= self._styles.hides(attribute(attributes, "val"))

    def start_vanish(self, attributes: Attributes) -> None:
        self._hidden = is_on(attributes)

    def start_drawing(self, _: Attributes) -> bool:
        return self._hidden

    start_pict = start_object = start_ruby = start_drawing

    def start_footnoteReference(self, attributes: Attributes, kind: str = "footnote") -> None:
        if not self._hidden:
            self.notes.add((kind, attribute(attributes, "id")))

    def start_endnoteReference(self, attributes: Attributes) -> None:
        self.start_footnoteReference(attributes, "endnote")

    def start_footnote(self, attributes: Attributes) -> bool:
        return ("footnote", attribute(attributes, "id")) not in self.notes

    def start_endnote(self, attributes: Attributes) -> bool:
        return ("endnote", attribute(attributes, "id")) not in self.notes

    def start_t(self, _: Attributes) -> None:
        self._in_text = not self._hidden and self._placeholder not in _SLIDE_FURNITURE

    def end_t(self) -> None:
        self._in_text = False

    def start_v(self, attributes: Attributes) -> None:
        """A chart's label."""
        self.start_p(attributes)
        self._in_text = True

    end_v = end_p

    def text(self, text: str) -> None:
        if self._in_text:
            self.runs.append(text)
