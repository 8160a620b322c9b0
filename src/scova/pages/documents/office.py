"""What do a Word document, a PowerPoint presentation and the drawings of any Office file say?"""

import re

from scova.pages.documents.handlers import Attributes, Handler, Paragraphs, attribute, number
from scova.pages.documents.package import Package
from scova.pages.documents.writer import Writer, heading_tag

_TABLE_TAGS = {"tbl": "table", "tr": "tr", "tc": "td"}
_SEPARATORS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")
# A style's id is translated, but the name of a built-in one is always English.
_HEADING_STYLE = re.compile(r"title|heading (\d)", re.IGNORECASE)
_BODY_OUTLINE_LEVEL = 9
_SLIDE_TITLES = ("title", "ctrTitle")
_SLIDE_FURNITURE = ("sldNum", "dt", "ftr", "hdr")


def read_docx(body: bytes, writer: Writer) -> None:
    """Text, tables, drawings and notes; not running headers, comments, or deleted and hidden text."""
    package, main = open_office_file(body, writer)
    styles = _Styles()
    for part in package.related(main, "styles"):
        package.read(part, styles)
    for part in (main, *package.related(main, "footnotes", "endnotes")):
        package.read(part, _Text(writer, styles))
    read_drawings(package, main, writer)


def read_pptx(body: bytes, writer: Writer) -> None:
    """Each slide in the order shown, with its diagrams and the speaker's notes."""
    package, main = open_office_file(body, writer)
    relations = package.relations(main)
    for listed in package.elements(main, "sldId"):
        if slide := relations.get(attribute(listed, "id")):
            writer.markup("<section>")
            for part in (slide.part, *package.related(slide.part, "notesSlide")):
                package.read(part, _Text(writer, _Styles()))
            read_drawings(package, slide.part, writer)
            writer.markup("</section>")


def read_drawings(package: Package, owner: str, writer: Writer) -> None:
    """The diagrams and charts of a document, slide or sheet, and a sheet's text boxes."""
    drawings = package.related(owner, "drawing")
    inner = [part for outer in (owner, *drawings) for part in package.related(outer, "diagramData", "chart")]
    for part in (*drawings, *inner):
        package.read(part, _Text(writer, _Styles()))


def open_office_file(body: bytes, writer: Writer) -> tuple[Package, str]:
    """The package and its main part, with the title already given to the writer."""
    package = Package(body)
    for part in package.related("", "core-properties"):
        package.read_title(part, writer)
    return package, package.main_part()


def _outline_tag(attributes: Attributes) -> str:
    level = number(attribute(attributes, "val"), _BODY_OUTLINE_LEVEL)
    return heading_tag(level + 1) if level < _BODY_OUTLINE_LEVEL else "p"


def _is_on(attributes: Attributes) -> bool:
    return attribute(attributes, "val") not in _OFF


class _Styles(Handler):
    def __init__(self) -> None:
        self.heading_tags: dict[str, str] = {}
        self.hiding: set[str] = set()
        self._style = ""

    def start_style(self, attributes: Attributes) -> None:
        self._style = attribute(attributes, "styleId")

    def start_name(self, attributes: Attributes) -> None:
        if found := _HEADING_STYLE.fullmatch(attribute(attributes, "val")):
            self.heading_tags[self._style] = heading_tag(int(found[1] or 1))

    def start_outlineLvl(self, attributes: Attributes) -> None:
        self.heading_tags[self._style] = _outline_tag(attributes)

    def start_vanish(self, attributes: Attributes) -> None:
        if self._style and _is_on(attributes):
            self.hiding.add(self._style)


class _Text(Paragraphs):
    """Word and PowerPoint give paragraphs, runs and tables the same names."""

    # Second copies for old readers, tracked changes, pronunciation guides, tab stops, and the numbers behind a chart.
    skipped = frozenset(
        {"Fallback", "del", "moveFrom", "pPrChange", "rPrChange", "rt", "tabs", "tabLst", "numCache", "numLit"}
    )
    separators, containers = _SEPARATORS, _TABLE_TAGS

    def __init__(self, writer: Writer, styles: _Styles) -> None:
        super().__init__(writer)
        self._styles = styles
        self._placeholder = ""
        self._in_text = False
        self._hidden = self._paragraph_hidden = False

    def start_ph(self, attributes: Attributes) -> None:
        self._placeholder = attributes.get("type", "")

    def end_sp(self) -> None:
        self._placeholder = ""

    def start_p(self, _: Attributes) -> None:
        self._hidden = self._paragraph_hidden = False
        self.open_block("h2" if self._placeholder in _SLIDE_TITLES else "p")

    def start_pStyle(self, attributes: Attributes) -> None:
        style = attribute(attributes, "val")
        self._paragraph_hidden = style in self._styles.hiding
        self._retag(self._styles.heading_tags.get(style, "p"))

    def start_outlineLvl(self, attributes: Attributes) -> None:
        self._retag(_outline_tag(attributes))

    def _retag(self, tag: str) -> None:
        if self.open_tags:
            self.open_tags[-1] = tag

    def start_r(self, _: Attributes) -> None:
        self._hidden = self._paragraph_hidden

    def start_rStyle(self, attributes: Attributes) -> None:
        self._hidden |= attribute(attributes, "val") in self._styles.hiding

    def start_vanish(self, attributes: Attributes) -> None:
        self._hidden = _is_on(attributes)

    def start_t(self, _: Attributes) -> None:
        self._in_text = not self._hidden and self._placeholder not in _SLIDE_FURNITURE

    def end_t(self) -> None:
        self._in_text = False

    def start_v(self, _: Attributes) -> None:
        """A chart's label."""
        self._in_text = True
        self.open_block("p")

    def end_p(self) -> None:
        self._in_text = False
        self.close_block()

    end_v = end_p

    def text(self, text: str) -> None:
        if self._in_text:
            self.runs.append(text)
