"""How is an office file's XML streamed past a reader?"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from xml.parsers import expat

from scova.pages.documents.writer import HtmlWriter, UnreadableDocument

MAX_DEPTH = 500

TRUE = ("1", "true")

Attributes = Mapping[str, str]
# How many open elements pass unseen from here on, counted outwards: True for only the one that is starting.
Skip = int | None
_Style = TypeVar("_Style")


class Handler:
    """Hears of an element `x:table-row` if it has a method `start_table_row(attributes)` or `end_table_row()`.

    An element passes unseen, content and end included, if its name is in `skipped` or its start method gives a `Skip`.
    """

    skipped: frozenset[str] = frozenset()

    def text(self, text: str) -> None:
        pass

    def method(self, event: str, name: str) -> Callable[..., Skip] | None:
        """Asked once for each name in a part."""
        if event == "start" and name in self.skipped:
            return lambda _: True
        return getattr(self, f"{event}_{name.replace('-', '_')}", None)


def attribute(attributes: Attributes, name: str) -> str:
    """The value of a prefixed attribute, whatever its prefix; empty if absent."""
    suffix = ":" + name
    for key in attributes:
        if key.endswith(suffix):
            return attributes[key]
    return ""


def number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else default


def inherited(style: _Style, stated: Mapping[_Style, bool], parents: Mapping[_Style, _Style]) -> bool:
    """What a style states, or else the nearest of its ancestors that does; False if none does."""
    for _ in range(len(parents) if stated else 0):
        if style in stated or style not in parents:
            break
        style = parents[style]
    return stated.get(style, False)


class _Methods(dict[str, Any]):
    def __init__(self, handler: Handler, event: str) -> None:
        self._handler, self._event = handler, event

    def __missing__(self, tag: str) -> Any:
        return self.setdefault(tag, self._handler.method(self._event, tag.rpartition(":")[2]))


def parser_for(handler: Handler) -> expat.XMLParserType:
    starts, ends = _Methods(handler, "start"), _Methods(handler, "end")
    depth = skipped_at = 0

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal depth, skipped_at
        depth += 1
        if depth > MAX_DEPTH:
            raise UnreadableDocument(f"its elements nest more than {MAX_DEPTH} deep")
        if not skipped_at and (method := starts[tag]) and (levels := method(attributes)):
            skipped_at = max(depth + 1 - levels, 1)

    def end(tag: str) -> None:
        nonlocal depth, skipped_at
        if skipped_at == depth:
            skipped_at = 0
        elif not skipped_at and (method := ends[tag]):
            method()
        depth -= 1

    def text(characters: str) -> None:
        if not skipped_at:
            handler.text(characters)

    def refuse_entity(*_: object) -> None:
        raise UnreadableDocument("it declares XML entities, which office files do not use")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = text
    parser.EntityDeclHandler = refuse_entity
    return parser


def read_xml(body: bytes, handler: Handler) -> None:
    """For a file that is one piece of XML."""
    try:
        parser_for(handler).Parse(body.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise UnreadableDocument(f"it is damaged: {error}") from error


class Paragraphs(Handler):
    """The base of handlers that gather runs of text into blocks. A block inside another, as a note is, follows it.

    `separators` are the elements that stand for a character. A block whose tag is empty is left out with all in it.
    """

    separators: Mapping[str, str]

    def __init__(self, writer: HtmlWriter) -> None:
        self.writer = writer
        self.runs: list[str] = []
        self.open_tags: list[str] = []
        self._outer: list[tuple[list[str], int]] = []  # For each open block: the runs around it, and its place.

    def method(self, event: str, name: str) -> Callable[..., Skip] | None:
        if event == "start" and name in self.separators:
            return lambda _: self.runs.append(self.separators[name])
        return super().method(event, name)

    def open_block(self, tag: str) -> None:
        self._outer.append((self.runs, self.writer.end))
        self.runs = []
        self.open_tags.append(tag if all(self.open_tags[-1:]) else "")

    def close_block(self) -> None:
        outer_runs, place = self._outer.pop()
        if (tag := self.open_tags.pop()) and self.runs:
            self.writer.block(tag, "".join(self.runs), at=place)
        self.runs = outer_runs
