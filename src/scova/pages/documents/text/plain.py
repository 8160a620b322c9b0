"""What does a Markdown or plain text file say?"""

import re
from contextlib import suppress

from turbohtml.detect import detect

from scova.pages.documents.sniffing import utf16_order
from scova.pages.documents.text.embedded_html import write_html
from scova.pages.documents.text.front_matter import split_front_matter
from scova.pages.documents.writer import HtmlWriter, UnreadableDocument, check_length, paragraphs_html

# Its parser takes hundreds of bytes for each one that it reads.
MAX_MARKDOWN_BYTES = 1 << 20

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
_TEX_COMMENT = re.compile(r"(\\.)|%.*")
_TEX_LEFT_OUT = re.compile(r"\\begin\{comment\}.*?(\\end\{comment\}|\Z)|\\iffalse\b.*?(\\fi\b|\\else\b|\Z)", re.DOTALL)
_RAW_TEXT_TAG = re.compile(f"<({'|'.join(_RAW_TEXT_TAGS)})(?=[\\s/>])", re.IGNORECASE)


def read_text(body: bytes, charset: str | None, writer: HtmlWriter) -> None:
    write_paragraphs(decoded(body, charset), writer)


def read_tex(body: bytes, charset: str | None, writer: HtmlWriter) -> None:
    """The source as it stands, without what is never typeset."""
    text = _TEX_COMMENT.sub(r"\1", decoded(body, charset)).partition("\\end{document}")[0]
    if title := re.search(r"\\title\{([^{}\\]+)\}", text):
        writer.title = title[1]
    write_paragraphs(_TEX_LEFT_OUT.sub("", text), writer)


def write_paragraphs(text: str, writer: HtmlWriter) -> None:
    check_length(len(text))
    writer.markup(paragraphs_html(text))


def read_markdown(body: bytes, charset: str | None, writer: HtmlWriter) -> None:
    """CommonMark with tables. Front matter gives its facts, and may say that it is not to be published."""
    fields, text = split_front_matter(decoded(body, charset))
    writer.title, writer.language = fields.get("title", ""), fields.get("lang", "")
    writer.properties = {name: fields.get(name, "") for name in ("date", "author", "description", "keywords")}
    write_markdown(text, writer)


def write_markdown(text: str, writer: HtmlWriter) -> None:
    if len(text) > MAX_MARKDOWN_BYTES:
        write_paragraphs(text, writer)
        return

    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = markdown.parse(text)
    if heading := next((tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"), None):
        words = (child.content for child in heading.children or () if child.type in ("text", "code_inline"))
        writer.suggest_title("".join(words).strip())
    html = _with_unclosed_tags_as_text(markdown.renderer.render(tokens, markdown.options, {}))
    if writer.path:
        write_html(html, None, writer)
    else:
        writer.markup(html)


def _with_unclosed_tags_as_text(html: str) -> str:
    last_end = {end[1].lower(): end.start() for end in re.finditer(r"</(\w+)", html)}
    return _RAW_TEXT_TAG.sub(
        lambda tag: tag[0] if last_end.get(tag[1].lower(), -1) > tag.start() else f"&lt;{tag[1]}", html
    )


def decoded_leniently(body: bytes, charset: str | None) -> str:
    """For the label in a mail, which is often unknown, or says ASCII of what is not."""
    if charset and charset not in ("us-ascii", "ascii"):
        with suppress(UnreadableDocument):
            return decoded(body, charset)
    return decoded(body, None)


def decoded(body: bytes, charset: str | None) -> str:
    """As in a browser, a byte-order mark outranks the declared charset."""
    found = detect(body)
    charset = charset or utf16_order(body)
    try:
        text = body.decode(f"whatwg-{charset}" if charset and not found.bom else found.codec or "whatwg-utf-8")
    except LookupError:
        raise UnreadableDocument(f"its charset, {charset}, is unknown") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
