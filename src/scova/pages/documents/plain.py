"""What does a Markdown or plain text file say?"""

import re

from turbohtml.detect import detect

from scova.pages.documents.front_matter import split_front_matter
from scova.pages.documents.writer import HtmlWriter, UnreadableDocument

# Its parser takes hundreds of bytes for each one that it reads.
MAX_MARKDOWN_BYTES = 1 << 20

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
# Left open, as where prose names the tag, each of these would swallow the rest of the file.
_RAW_TEXT_TAGS = (
    "title",
    "textarea",
    "style",
    "script",
    "xmp",
    "iframe",
    "noembed",
    "noframes",
    "plaintext",
    "template",
)
_RAW_TEXT_TAG = re.compile(f"<({'|'.join(_RAW_TEXT_TAGS)})(?=[\\s/>])", re.IGNORECASE)


def read_text(body: bytes, charset: str | None, writer: HtmlWriter) -> None:
    _write_paragraphs(_decoded(body, charset), writer)


def _write_paragraphs(text: str, writer: HtmlWriter) -> None:
    """Blank lines part the paragraphs; a phrase runs on over a single line end."""
    for paragraph in _BLANK_LINE.split(text):
        writer.block("p", paragraph)


def read_markdown(body: bytes, charset: str | None, writer: HtmlWriter) -> None:
    """CommonMark with tables. Front matter gives its facts, and may say that it is not to be published."""
    fields, text = split_front_matter(_decoded(body, charset))
    writer.title, writer.language = fields.get("title", ""), fields.get("lang", "")
    writer.properties = {name: fields.get(name, "") for name in ("date", "author", "description", "keywords")}
    if len(body) > MAX_MARKDOWN_BYTES:
        _write_paragraphs(text, writer)
        return

    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = markdown.parse(text)
    if heading := next((tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"), None):
        words = (child.content for child in heading.children or () if child.type in ("text", "code_inline"))
        writer.suggest_title("".join(words).strip())
    writer.markup(_with_unclosed_tags_as_text(markdown.renderer.render(tokens, markdown.options, {})))


def _with_unclosed_tags_as_text(html: str) -> str:
    last_end = {end[1].lower(): end.start() for end in re.finditer(r"</(\w+)", html)}
    return _RAW_TEXT_TAG.sub(
        lambda tag: tag[0] if last_end.get(tag[1].lower(), -1) > tag.start() else f"&lt;{tag[1]}", html
    )


def _decoded(body: bytes, charset: str | None) -> str:
    """As in a browser, a byte-order mark outranks the declared charset."""
    found = detect(body)
    try:
        text = body.decode(f"whatwg-{charset}" if charset and not found.bom else found.codec or "whatwg-utf-8")
    except LookupError:
        raise UnreadableDocument(f"its charset, {charset}, is unknown") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
