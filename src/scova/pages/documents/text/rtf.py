"""What does a Rich Text file show? Not its hidden or deleted text, comments, or running headers and footers."""

import re
from dataclasses import dataclass, field

from scova.pages.documents.legacy.code_pages import codec_of, codec_of_font
from scova.pages.documents.writer import HtmlWriter, UnreadableDocument, heading_tag

_MAX_DEPTH = 500
# Read as Latin-1, so that a character stands for each byte.
_TOKEN = re.compile(
    r"\\([a-zA-Z]+)(-?\d{1,10})? ?|((?:[^\\{}]++|\\'[0-9a-fA-F]{2})++)|([{}])|\\(.)",
    re.DOTALL,
)
_BRACE_OR_BINARY = re.compile(r"[{}]|\\[\\{}]|\\bin(\d{1,10}) ?")
_ESCAPED_BYTE = re.compile(r"\\'([0-9a-fA-F]{2})")
_FONT = re.compile(r"\\f(\d{1,10})\b[^;]{0,200}?\\fcharset(\d{1,3})")
_STYLE = re.compile(r"\{(?:\\\*)?\\(c?s\d+)((?:[^;{}]|\{[^{}]*+\})*+);")
_HIDDEN_SHAPE = re.compile(r"\\sn fHidden\s*\}\s*\{\\sv 1")
_SHAPE_PROPERTIES_CHARS = 8192

_UNSEEN = {"colortbl", "pict", "fldinst", "objdata", "annotation", "xe", "tc", "sp", "shprslt", "nonshppict", "pntext"}
_UNSEEN |= {f"{part}{side}" for part in ("header", "footer") for side in ("", "l", "r", "f")}
_UNSEEN |= {"listtext", "operator", "company", "doccomm", "nonesttables", "revtbl", "listtable"}
_UNSEEN |= {"comment", "manager", "category", "hlinkbase", "private"}
# Of the groups that a reader may pass over, those that show text.
_SEEN_IF_OPTIONAL = {"shpinst", "shptxt", "footnote", "do", "dptxbxtext", "ud", "nesttableprops"}
_PROPERTIES = {"title": "title", "author": "author", "subject": "description", "keywords": "keywords"}
_ASIDES = {"footnote", "shptxt", "dptxbxtext", *_PROPERTIES}
_BREAKS = {"par", "cell", "nestcell", "row", "sect", "page", "column", "\n", "\r"}
_CHARACTERS = {"tab": " ", "line": "\n", "emspace": " ", "enspace": " ", "emdash": "—", "endash": "–", "bullet": "•"}
_CHARACTERS |= {"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "~": "\xa0", "_": "-"}
_CHARACTERS |= {"zwj": "\u200d", "zwnj": "\u200c"}
_ACTED_ON = {
    "u",
    "uc",
    "v",
    "deleted",
    "plain",
    "pard",
    "f",
    "s",
    "cs",
    "outlinelevel",
    "ansicpg",
    "deff",
    "mac",
    "bin",
}
_ACTED_ON |= {"fonttbl", "stylesheet", "shpinst", "upr", *_UNSEEN, *_ASIDES, *_BREAKS, *_CHARACTERS}


@dataclass(slots=True)
class _Story:
    """The main text, or a note, a text box or a property that interrupts it."""

    kind: str = ""
    place: int = 0  # In the writer, of the paragraph under way.
    runs: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Group:
    story: _Story
    codec: str = ""
    fallback_chars: int = 1  # How many follow a \u, for old readers.
    tag: str = "p"
    is_hidden: bool = False
    is_deleted: bool = False


def read_rtf(body: bytes, writer: HtmlWriter) -> None:
    if b"{\\rtf" not in body[:1024]:
        raise UnreadableDocument("it is damaged or not Rich Text")
    _Reader(body.decode("latin-1"), writer).read()


class _Reader:
    def __init__(self, text: str, writer: HtmlWriter) -> None:
        self._text, self._writer, self._at = text, writer, text.index("{")
        self._groups = [_Group(_Story(place=writer.end))]
        self._codec, self._default_font = "cp1252", 0
        self._fonts: dict[int, str] = {}
        self._heading_tags: dict[str, str] = {}
        self._hiding_styles: set[str] = set()
        self._bytes: list[str] = []  # Not yet decoded, since a character of two bytes may span tokens.
        self._to_drop = 0

    def read(self) -> None:
        groups, is_optional = self._groups, False
        while found := _TOKEN.match(self._text, self._at):
            self._at = found.end()
            word, value, plain, brace, symbol = found.groups()
            if plain or symbol in ("\\", "{", "}"):
                self._add_bytes(plain or symbol)
                continue
            if self._bytes:
                self._decode()
            if brace == "{":
                self._open_group()
            elif brace:
                self._close_group()
            elif is_optional and word not in _SEEN_IF_OPTIONAL:
                self._skip_group()
            elif (word := word or symbol) in _ACTED_ON:
                self._control(word, int(value or 1), groups[-1])
            is_optional = symbol == "*"
            if len(groups) == 1:
                break
        self._decode()
        self._end_paragraph(groups[-1])

    def _control(self, word: str, value: int, group: _Group) -> None:
        if word in _BREAKS:
            self._end_paragraph(group)
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word])
        elif word in _UNSEEN or (word in _ASIDES and (group.is_hidden or group.is_deleted)):
            self._skip_group()
        elif word in _ASIDES:
            group.story, group.tag = _Story(word, self._writer.end), "p"
        else:
            self._set(word, value, group)

    def _set(self, word: str, value: int, group: _Group) -> None:
        match word:
            case "u":
                self._add(chr(value & 0xFFFF))
                self._to_drop = group.fallback_chars
            case "f":
                group.codec = self._fonts.get(value, "")
            case "plain":
                group.is_hidden, group.is_deleted, group.codec = False, False, ""
            case "pard":
                group.tag = "p"
            case "s" | "cs":
                group.tag = self._heading_tags.get(f"{word}{value}", group.tag)
                group.is_hidden |= f"{word}{value}" in self._hiding_styles
            case "outlinelevel":
                group.tag = heading_tag(value + 1) if value < 9 else "p"
            case "v":
                group.is_hidden = value != 0
            case "deleted":
                group.is_deleted = value != 0
            case "uc":
                group.fallback_chars = max(value, 0)
            case "ansicpg" | "mac":
                self._codec = codec_of(value) if word == "ansicpg" else "mac-roman"
            case "deff":
                self._default_font = value
            case "bin":
                self._at += max(value, 0)
            case "fonttbl":
                self._fonts = {int(font): codec_of_font(int(it)) for font, it in _FONT.findall(self._skip_group())}
            case "stylesheet":
                self._read_styles(self._skip_group())
            case "upr" if self._text.startswith("{", self._at):  # The same text twice, first for old readers.
                self._at += 1
                self._open_group()
                self._skip_group()
            case "shpinst":
                properties = self._text[self._at : self._at + _SHAPE_PROPERTIES_CHARS]
                if _HIDDEN_SHAPE.search(re.split(r"\\shp(?:txt|inst)", properties, maxsplit=1)[0]):
                    self._skip_group()

    def _read_styles(self, sheet: str) -> None:
        for style, definition in _STYLE.findall(sheet):
            if heading := re.search(r" (?:heading (\d)|title)$", definition, re.IGNORECASE):
                self._heading_tags[style] = heading_tag(int(heading[1] or 1))
            if re.search(r"\\v(?![a-z0])", definition):
                self._hiding_styles.add(style)

    def _open_group(self) -> None:
        if len(self._groups) > _MAX_DEPTH:
            raise UnreadableDocument(f"its groups nest more than {_MAX_DEPTH} deep")
        it, self._to_drop = self._groups[-1], 0
        self._groups.append(_Group(it.story, it.codec, it.fallback_chars, it.tag, it.is_hidden, it.is_deleted))

    def _close_group(self) -> None:
        group, self._to_drop = self._groups.pop(), 0
        if group.story is not self._groups[-1].story:
            self._end_paragraph(group)

    def _skip_group(self) -> str:
        """Gives what was left of it."""
        start, depth = self._at, 1
        while depth and (found := _BRACE_OR_BINARY.search(self._text, self._at)):
            self._at = found.end() + int(found[1] or 0)
            depth += (found[0] == "{") - (found[0] == "}")
        if depth:
            self._at = len(self._text)
        self._close_group()
        return self._text[start : self._at]

    def _add_bytes(self, plain: str) -> None:
        plain = plain.replace("\n", "").replace("\r", "")
        if "\\'" in plain:
            plain = _ESCAPED_BYTE.sub(lambda found: chr(int(found[1], 16)), plain)
        self._bytes.append(plain[self._to_drop :])
        self._to_drop = max(self._to_drop - len(plain), 0)

    def _decode(self) -> None:
        text = "".join(self._bytes)
        self._bytes.clear()
        if not text.isascii():
            codec = self._groups[-1].codec or self._fonts.get(self._default_font) or self._codec
            text = text.encode("latin-1").decode(codec, "replace")
        self._add(text)

    def _add(self, text: str) -> None:
        if not ((group := self._groups[-1]).is_hidden or group.is_deleted):
            group.story.runs.append(text)

    def _end_paragraph(self, group: _Group) -> None:
        story, writer = group.story, self._writer
        text = "".join(story.runs)
        if not text.isascii():  # A character past U+FFFF is written as two.
            text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        if story.kind == "title":
            writer.title = text
        elif story.kind in _PROPERTIES:
            writer.properties[_PROPERTIES[story.kind]] = text
        else:
            writer.block(group.tag, text, at=story.place)
        story.runs, story.place = [], writer.end
