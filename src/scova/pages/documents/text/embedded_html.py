"""What does HTML show that lies inside a document, such as a mail's body or a book's chapter?

Only its text and outline are kept, so that nothing in it speaks for the document around it.
"""

import re

from turbohtml import Element, Text

from scova.pages.directives import robot_directives
from scova.pages.documents.writer import HtmlWriter, UnpublishedDocument
from scova.pages.markup import Markup, tree_of

_UNSEEN = frozenset(
    {"head", "title", "script", "style", "template", "iframe", "noembed", "noframes", "rt", "rp", "del"}
)
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {"address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dt"}
_BLOCKS |= {"figcaption", "footer", "header", "hr", "li", "main", "nav", "p", "pre", "section", "summary", "table"}
_BLOCKS |= {"td", "th", "tr", "ul", "ol", "dl", "figure", "option"}
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-element\s*:\s*comment", re.IGNORECASE)
# Rules within @media hold only on some screens.
_CSS_AT_RULE = re.compile(r"@[^{}@]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")
_CLASS_SELECTOR = re.compile(r"\w*\.([\w-]+)")


def write_html(
    body: bytes | str, charset: str | None, writer: HtmlWriter, style_sheet: str = "", *, heeds_robots: bool = True
) -> None:
    """Raises UnpublishedDocument if it says `noindex`. `style_sheet` is CSS that applies beside its own."""
    tree = tree_of(Markup(body, charset))
    for meta in tree.select("meta[name=robots i]"):
        if heeds_robots and "noindex" in robot_directives(str(meta.attrs.get("content"))):
            raise UnpublishedDocument("its robots meta tag says so")
    if not writer.title and (title := tree.select_one("head > title")):
        writer.title = title.text
    hiding = _hiding_classes(style_sheet + "".join(style.text for style in tree.select("style")))
    runs: list[str] = []
    # An item is a node to enter, or the tag to go back to when a block ends.
    waiting: list[object] = [tree.root]
    tag = "p"
    while waiting:
        node = waiting.pop()
        if isinstance(node, Text):
            runs.append(node.text)
        elif isinstance(node, str):
            writer.block(tag, "".join(runs))
            tag, runs = node, []
        elif isinstance(node, Element) and not _is_hidden(node, hiding):
            if node.tag in _BLOCKS:
                writer.block(tag, "".join(runs))
                waiting.append(tag)
                tag, runs = node.tag if node.tag in _HEADINGS else tag, []
            elif node.tag == "br":
                runs.append("\n")
            waiting += reversed(node.children)
    writer.block(tag, "".join(runs))


def _is_hidden(element: Element, hiding_classes: set[str]) -> bool:
    attributes = element.attrs
    if element.tag in _UNSEEN or "hidden" in attributes or _HIDING.search(str(attributes.get("style", ""))):
        return True
    return bool(hiding_classes) and not hiding_classes.isdisjoint(attributes.get("class") or ())


def _hiding_classes(css: str) -> set[str]:
    rules = (rule.partition("{") for rule in _CSS_AT_RULE.sub("", css).split("}"))
    selectors = (it for before, _, style in rules if _HIDING.search(style) for it in before.split("*/")[-1].split(","))
    return {found[1] for it in selectors if (found := _CLASS_SELECTOR.fullmatch(it.replace("<!--", "").strip()))}
