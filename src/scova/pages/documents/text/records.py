"""What do text files of records show: tables, notebooks, calendars and address cards?"""

import csv
import io
import quopri
import re
from typing import Any

import orjson

from scova.pages.documents.text.embedded_html import write_html
from scova.pages.documents.text.plain import decoded, decoded_leniently, write_markdown, write_paragraphs
from scova.pages.documents.writer import MAX_TEXT_CHARS, HtmlWriter, UnreadableDocument

_DELIMITERS = ",;\t|"
_JUDGED_CHARS, _JUDGED_LINES = 16 << 10, 20
_QUOTED = re.compile(r'"[^"]*"')
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_HIDING_TAG = re.compile(r"(?:remove|hide)[-_](cell|input|output)")
_CARD = re.compile(r"^BEGIN:V(?:EVENT|TODO|JOURNAL|CARD)$", re.MULTILINE | re.IGNORECASE)
_CARD_LINE = re.compile(r"^(?:[\w-]+\.)?([\w-]+)((?:;(?:[^:\"\n]|\"[^\"\n]*\")*+)?):(.*)", re.MULTILINE)
_CARD_HEADINGS = ("SUMMARY", "FN")
_CARD_TEXTS = (
    "DESCRIPTION",
    "LOCATION",
    "CATEGORIES",
    "ORG",
    "TITLE",
    "ROLE",
    "NICKNAME",
    "EMAIL",
    "TEL",
    "ADR",
    "NOTE",
)


def read_csv(body: bytes, charset: str | None, writer: HtmlWriter) -> None:
    text = decoded(body, charset)
    stated = re.match(r"sep=(.)\n", text)  # Excel's way to name the delimiter
    lines = _QUOTED.sub("", text[:_JUDGED_CHARS]).split("\n")[:_JUDGED_LINES]
    # The one that most lines have. A comma comes last, since text and decimal numbers have it too.
    likeliest = max(reversed(_DELIMITERS), key=lambda delimiter: sum(delimiter in line for line in lines))
    delimiter = stated[1] if stated and stated[1] in _DELIMITERS else likeliest
    csv.field_size_limit(MAX_TEXT_CHARS)
    try:
        writer.sheet("", csv.reader(io.StringIO(text[stated.end() if stated else 0 :]), delimiter=delimiter))
    except csv.Error as error:
        raise UnreadableDocument(f"it is damaged: {error}") from error


def read_notebook(body: bytes, writer: HtmlWriter) -> None:
    """The cells that Jupyter shows, with their text output."""
    try:
        notebook = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
        for sheet in notebook.get("worksheets") or [notebook]:
            for cell in sheet["cells"]:
                _write_cell(cell, writer)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UnreadableDocument(f"it is damaged or not a notebook: {error}") from error


def _write_cell(cell: dict[str, Any], writer: HtmlWriter) -> None:
    facts = cell.get("metadata") or {}
    hidden = {found[1] for tag in facts.get("tags", ()) if (found := _HIDING_TAG.fullmatch(tag))}
    view = facts.get("jupyter", {})
    if "cell" in hidden:
        return
    if not ("input" in hidden or view.get("source_hidden") or facts.get("hide_input")):
        source = "".join(cell.get("source") or cell.get("input") or "")
        if cell["cell_type"] == "markdown":
            write_markdown(source, writer)
        else:
            writer.block("pre", source)
    if "output" in hidden or view.get("outputs_hidden") or facts.get("collapsed"):
        return
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        if "text/html" in data:
            write_html("".join(data["text/html"]), None, writer)
        elif not any(kind.startswith("image/") for kind in data):
            text = output.get("text") or data.get("text/markdown") or data.get("text/plain") or ""
            writer.block("pre", _TERMINAL_COLOUR.sub("", "".join(text)))


def read_cards(body: bytes, charset: str | None, writer: HtmlWriter) -> None:
    """The events of an iCalendar file or the people of a vCard file, except those marked private."""
    cards = _CARD.split(re.sub(r"\n[ \t]|=\n(?==)", "", decoded(body, charset)))[1:]
    for card in cards:
        lines = [(name.upper(), _card_value(options, value)) for name, options, value in _CARD_LINE.findall(card)]
        if dict(lines).get("CLASS", "").strip().upper() in ("PRIVATE", "CONFIDENTIAL"):
            continue
        heading = next((value for name, value in lines if name in _CARD_HEADINGS), "")
        writer.block("h2", heading, may_be_title=len(cards) == 1)
        for name, value in lines:
            if name == "DTSTART" and (day := re.match(r"(\d{4})(\d\d)(\d\d)", value)):
                writer.block("p", "-".join(day.groups()))
            elif name in _CARD_TEXTS:
                write_paragraphs(value, writer)
            elif name == "END" and value.upper() != "VALARM":
                break


def _card_value(options: str, value: str) -> str:
    if "QUOTED-PRINTABLE" in options.upper():
        charset = re.search(r"charset=([\w-]+)", options.lower())
        value = decoded_leniently(quopri.decodestring(value.encode()), charset[1] if charset else None)
    return re.sub(r"\\(.)|;", lambda found: "\n" if found[1] in ("n", "N") else found[1] or " ", value)
