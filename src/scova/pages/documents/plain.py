"""What does a Markdown or plain text file say?"""

import re

from turbohtml.detect import detect

from scova.pages.documents.writer import UnreadableDocument, Writer

# Its parser takes hundreds of bytes for each one that it reads.
MAX_MARKDOWN_BYTES = 1 << 20

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+[ \t]*[:=])(.*?)\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_FRONT_MATTER_FIELD = re.compile(r"^(title|lang)[ \t]*[:=](.*)", re.MULTILINE | re.IGNORECASE)


def read_text(body: bytes, charset: str | None, writer: Writer) -> None:
    """Blank lines part the paragraphs; a phrase runs on over a single line end."""
    for paragraph in _BLANK_LINE.split(_decoded(body, charset)):
        writer.block("p", paragraph)


def read_markdown(body: bytes, charset: str | None, writer: Writer) -> None:
    """CommonMark with tables. Front matter gives the title and language and is otherwise left out."""
    if len(body) > MAX_MARKDOWN_BYTES:
        read_text(body, charset, writer)
        return

    from markdown_it import MarkdownIt

    text = _decoded(body, charset)
    if front_matter := _FRONT_MATTER.match(text):
        fields = {name.lower(): value.strip(" \t\"'") for name, value in _FRONT_MATTER_FIELD.findall(front_matter[2])}
        writer.title, writer.language = fields.get("title", ""), fields.get("lang", "")
        text = text[front_matter.end() :]
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = markdown.parse(text)
    if heading := next((tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"), None):
        words = (child.content for child in heading.children or () if child.type in ("text", "code_inline"))
        writer.suggest_title("".join(words).strip())
    writer.markup(markdown.renderer.render(tokens, markdown.options, {}))


def _decoded(body: bytes, charset: str | None) -> str:
    """As in a browser, a byte-order mark outranks the declared charset."""
    found = detect(body)
    try:
        text = body.decode(f"whatwg-{charset}" if charset and not found.bom else found.codec or "whatwg-utf-8")
    except LookupError:
        raise UnreadableDocument(f"its charset, {charset}, is unknown") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
