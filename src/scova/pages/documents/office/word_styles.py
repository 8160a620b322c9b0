"""Which styles of a Word document make a heading, and which hide their text?"""

import re

from scova.pages.documents.office.handlers import Attributes, Handler, attribute, inherited, number
from scova.pages.documents.writer import heading_tag

# A style's id is translated, but the name of a built-in one is always English.
_HEADING_STYLE = re.compile(r"title|heading (\d)", re.IGNORECASE)
_BODY_OUTLINE_LEVEL = 9


def outline_tag(attributes: Attributes) -> str:
    level = number(attribute(attributes, "val"), _BODY_OUTLINE_LEVEL)
    return heading_tag(level + 1) if level < _BODY_OUTLINE_LEVEL else "p"


def is_on(attributes: Attributes) -> bool:
    return attribute(attributes, "val") not in ("0", "false", "off")


class WordStyles(Handler):
    skipped = frozenset({"docDefaults", "pPrChange", "rPrChange", "tblStylePr"})

    def __init__(self) -> None:
        self.heading_tags: dict[str, str] = {}
        self._hides: dict[str, bool] = {}
        self._parents: dict[str, str] = {}
        self._style = ""

    def hides(self, style: str) -> bool:
        return inherited(style, self._hides, self._parents)

    def start_style(self, attributes: Attributes) -> None:
        self._style = attribute(attributes, "styleId")

    def start_basedOn(self, attributes: Attributes) -> None:
        self._parents[self._style] = attribute(attributes, "val")

    def start_name(self, attributes: Attributes) -> None:
        if found := _HEADING_STYLE.fullmatch(attribute(attributes, "val")):
            self.heading_tags[self._style] = heading_tag(int(found[1] or 1))

    def start_outlineLvl(self, attributes: Attributes) -> None:
        self.heading_tags[self._style] = outline_tag(attributes)

    def start_vanish(self, attributes: Attributes) -> None:
        self._hides[self._style] = is_on(attributes)
