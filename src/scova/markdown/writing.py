"""How is a tidy tree written as Markdown that reads well as plain text?

turbohtml would escape an underscore inside a word, where it means nothing, and write all of a page's emphasis as HTML
if any of it is doubtful. So it is given characters that no text has, and those are replaced afterwards.
"""

import re
from functools import partial
from typing import cast

from turbohtml import Element, Markdown, Text

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

_UNDERSCORE, _STRONG, _EMPHASIS, _STRUCK = "\ufdd0\ufdd1\ufdd2\ufdd3"
_MARKS = {_STRONG: "**", _EMPHASIS: "*", _STRUCK: "~~"}
_MARKED_TAGS = {_STRONG: ("b", "strong"), _EMPHASIS: ("i", "em"), _STRUCK: ("s", "del", "strike")}
_INNER_UNDERSCORE = re.compile(r"(?<=[^\W_])_(?=[^\W_])")


def _between(mark: str, element: Element, markdown: str) -> str:
    if "|" in markdown and element.closest("td, th"):  # The cell escapes it once more.
        markdown = markdown.replace("\\|", "|")
    return f"{mark}{markdown.replace(mark, '')}{mark}" if markdown.strip() else markdown


_STYLE = Markdown(
    tables=Markdown.Tables(cell_blocks="text"),
    converters={tag: partial(_between, mark) for mark, tags in _MARKED_TAGS.items() for tag in tags},
)


def to_markdown(root: Element) -> str:
    for parent in cast(list[Element], root.xpath("//*[text()[contains(., '_') or contains(., '\xa0')]]")):
        for node in parent.children:
            if isinstance(node, Text):
                node.data = _INNER_UNDERSCORE.sub(_UNDERSCORE, node.data).replace("\xa0", " ")
    markdown = root.to_markdown(_STYLE).replace(_UNDERSCORE, "_")
    for stand_in, mark in _MARKS.items():
        markdown = markdown.replace(2 * stand_in, "").replace(stand_in, mark)  # Two runs that touch become one.
    return CONTROLS.sub("", markdown)
