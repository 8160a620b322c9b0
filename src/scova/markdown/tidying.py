"""How is a page's content made fit for Markdown, which has no layout tables, definition lists or relative links?"""

import html
import re

from turbohtml import Element, Text

from scova.pages.content.overrides import IGNORE_MARKS
from scova.pages.links import resolve
from scova.sources.scope import MAX_URL_CHARS

HEADINGS = "h1, h2, h3, h4, h5, h6"

# The marked elements have lost their text already, but an image has only attributes.
_UNSHOWN = ", ".join(
    ["head, script, style, template, iframe, noembed, noframes, rt, rp, svg, canvas, audio, video"]
    + ["select, textarea, input:not([type=checkbox]), img:not([alt]), img[alt=''], .katex-html, annotation"]
    + [f"img[{mark}], [{mark}] img:not([data-scova-keep], [data-scova-keep] *)" for mark in IGNORE_MARKS]
    + ["[data-nosnippet]:not(td, th), [data-nosnippet] *"]
)
_LINK_SCHEMES = ("http:", "https:", "ftp:", "ftps:", "mailto:", "tel:")
_LANGUAGE = re.compile(r"(?:language|lang|highlight(?:-source)?|sourceCode)-([\w+#]{1,20})")
_NO_LANGUAGES = ("default", "none", "text", "plaintext", "fallback")
_PERMALINK_SIGNS = " \n\t\u200b¶§#🔗\uf0c1"
_MAX_SPAN, _MAX_REPEATED_CHARS = 100, 100


def tidy(root: Element, base_url: str, encoding: str) -> None:
    root.remove(_UNSHOWN)
    _formulas(root)
    _code(root)
    for table in reversed(root.select("table")):
        (_undo_table if _is_for_layout(table) else _square_table)(table)
    _links(root, base_url, encoding)
    _labels(root)
    for element in reversed(root.select(f"li, {HEADINGS}, blockquote")):
        if not element.text.strip() and not element.select_one("img"):
            element.extract()


def _formulas(root: Element) -> None:
    for formula in root.select("math[alttext]"):
        formula.replace_with(Element("code", children=[Text(formula.attr("alttext") or "")]))
    for raised in root.select("sup:not(:has(a), a *, pre *)"):
        if (text := raised.text.strip()) and text not in ("st", "nd", "rd", "th", "®", "™", "TM"):
            raised.text = f"^{text}" if len(text) == 1 or text.isalnum() else f"^({text})"


def _code(root: Element) -> None:
    for listing in root.select("xmp, plaintext, listing"):
        # The parse escaped the text of the first two.
        listing.text = listing.text if listing.tag == "listing" else html.unescape(listing.text)
        listing.tag = "pre"
    for block in root.select("pre:not(pre *)"):
        language = _language_of(block)
        block.remove("button")
        for line in block.select("div, p, li"):
            if not line.text.endswith("\n") and not line.select_one("br"):
                line.append(Text("\n"))
        for line_end in block.select("br"):
            line_end.replace_with(Text("\n"))
        text = block.text.strip("\n").rstrip()
        block.clear()
        if text:
            block.append(Element("code", {"class": f"language-{language}"} if language else {}, [Text(text)]))
        else:
            block.extract()


def _language_of(block: Element) -> str:
    """Highlighters name it on the block, on its `code`, or on a wrapper or two."""
    wrappers = [it for it, _ in zip(block.ancestors, range(3), strict=False) if isinstance(it, Element)]
    for element in [*block.select("code")[:1], block, *wrappers]:
        if found := _LANGUAGE.search(f"{element.attr('class', '')} lang-{element.attr('data-lang', '')}"):
            return "" if found[1] in _NO_LANGUAGES else found[1].lower()
    return ""


def _is_for_layout(table: Element) -> bool:
    """Inner tables have been dealt with, and those that were for layout are gone."""
    if table.attr("role") == "presentation" or table.select_one("table"):
        return True
    if not table.select_one(":is(td, th) ~ :is(td, th):not(:empty)") or len(table.select("tr")) < 2:
        return True
    return not table.select_one("th") and bool(table.select_one(f"pre, {HEADINGS}"))


def _undo_table(table: Element) -> None:
    waiting = [table]
    while waiting:
        element = waiting.pop()
        if element.tag not in ("td", "th", "caption"):
            waiting += (child for child in element.children if isinstance(child, Element))
        element.tag = "div"


def _square_table(table: Element) -> None:
    """Markdown has no captions, no merged cells and no blocks in a cell."""
    for caption in table.select("caption"):
        caption.tag = "p"
        table.insert_before(caption)
    for block in table.select(f"pre, {HEADINGS}"):
        block.tag = "p"
    if table.select_one("[colspan], [rowspan]"):
        _split_merged_cells(table.select("tr"))


def _split_merged_cells(rows: list[Element]) -> None:
    """A short cell is repeated in each row that it spans, so that a row can be read by itself."""
    hanging: dict[int, tuple[int, str]] = {}  # by column: how many more rows a cell spans, and its text
    for row in rows:
        own, cells = row.select("td, th")[::-1], list[Element]()
        while own or len(cells) in hanging:
            if len(cells) in hanging:
                left, text = hanging.pop(len(cells))
                if left > 1:
                    hanging[len(cells)] = left - 1, text
                cells.append(Element("td", children=[Text(text)]))
                continue
            cell = own.pop()
            across, down = _span(cell, "colspan"), _span(cell, "rowspan")
            text = cell.text if len(cell.text) <= _MAX_REPEATED_CHARS else ""
            for step in range(across if len(cells) < _MAX_SPAN else 1):
                if down > 1 and len(cells) < _MAX_SPAN:
                    hanging[len(cells)] = down - 1, "" if step else text
                cells.append(Element("td") if step else cell)
        row.extend(cells)


def _span(cell: Element, name: str) -> int:
    text = str(cell.attrs.pop(name, "") or "").strip()
    return min(max(int(text), 1), _MAX_SPAN) if text.isdecimal() and len(text) < 10 else 1


def _links(root: Element, base_url: str, encoding: str) -> None:
    """Only addresses that are safe to follow are kept, in full."""

    def full(reference: str | None) -> str | None:
        url = resolve(base_url, reference, encoding) if reference and reference != "#" else None
        return url if url and url.startswith(_LINK_SCHEMES) and len(url) <= MAX_URL_CHARS else None

    for image in root.select("img"):
        if source := full(image.attr("src")):
            image.attrs["src"] = source
        else:
            image.replace_with(Text(image.attr("alt") or ""))
    for link in root.select("a[href]"):
        reference, url = link.attr("href") or "", full(link.attr("href"))
        text = link.text.strip(_PERMALINK_SIGNS if reference.startswith("#") else None)
        if not text and not link.select_one("img"):
            link.replace_with(Text(" " * bool(link.text)))
        elif not url or (reference.startswith("#") and link.closest(HEADINGS)):
            link.unwrap()
        elif heading := link.select_one(HEADINGS):  # a card
            heading.wrap_children(Element("a", {"href": url}))
            link.unwrap()
        else:
            link.attrs.clear()
            link.attrs["href"] = url
            _out_of_code(link)


def _out_of_code(link: Element) -> None:
    """A link that is all the text of a `code` goes around it, since Markdown has no links inside code."""
    code = link.parent
    if isinstance(code, Element) and code.tag in ("code", "tt") and code.text.strip() == link.text.strip():
        code.tag, link.tag = "a", "code"
        code.attrs["href"] = link.attr("href")


def _labels(root: Element) -> None:
    """A term or a summary is a bold line above what it names."""
    for signature in root.select("dt.sig"):
        signature.remove("a:has(.viewcode-link)")
        text = " ".join(signature.text.split())
        signature.clear()
        signature.append(Element("code", children=[Text(text)]))
    for label in root.select("dt, summary, legend"):
        if not label.select_one(f"div, pre, ul, table, {HEADINGS}"):
            label.strip_tags("b, strong, p")
            label.wrap_children(Element("strong"))
    for element in root.select("center, legend, address"):
        element.tag = "div"
