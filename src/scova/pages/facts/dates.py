"""Which date is a page's own?

It is the day of publication, or failing that of the last change. What a page declares counts before what it shows. A
date that belongs to an entry of a list, to a comment or to a sidebar is not the page's.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from scova.pages.facts.belonging import is_own
from scova.pages.facts.statements import Statements, tidy, value_of
from scova.pages.facts.written_dates import DAY_SECONDS, dates_in, has_year, may_hold_date, stated_time

_DATED_META = re.compile(
    r"publish|pub.?date|publication.date|date.?pub|creat|issued|(?:^|[.:_])date$|modif|updat|revis"
)
_CHANGED = re.compile(
    r"updat|modif|edited|revis|review|changed|aggiorn|aktualis|geändert|bearbeitet|à jour|actualiz", re.I
)
_LAST_CHANGE = re.compile(r"last (?:edit|modif|chang)|ultima modifica|zuletzt|dernière modif|última (?:vez|modif)")
# A date after one of these is that of something that the page tells of.
_OTHER_EVENT = re.compile(
    r"\b(?:joined|since|until|deadline|expires?|ends|due|from|born|before|after|effective|starts)\b", re.I
)
# How far from the heading a byline may be, and how much text may share its element with a date.
_NODES_AFTER, _CHARS_AFTER, _NODES_BEFORE, _CHARS_BEFORE, _MAX_BYLINE_CHARS = 250, 700, 40, 120, 100
_MAX_LINE_CHARS, _NODES_OF_FOOT = 150, 40
_MAX_CANDIDATES = 30
# So many dates this close to the heading are those of a list's entries.
_DATES_OF_A_LIST = 3

# A date, the words that lead up to it, and its element.
_Shown = tuple[int, str, Element]


class Dates(NamedTuple):
    """Seconds since 1970. `saved` is only for a page with no `date`: when a `meta` element says that it was changed."""

    date: int | None
    saved: int | None = None


def find_dates(page: Statements, heading: Element | None, markup: bytes | str) -> Dates:
    """`heading` is the element that shows the page's title."""
    if page.items and page.is_list:
        return Dates(None)
    if not (page.items or page.times or any(map(_is_dated, page.metas)) or may_hold_date(markup)):
        return Dates(None)
    finder = _Finder(page, heading)
    published_metas, changed_metas = _dated_metas(page)
    if date := finder.first([*page.linked("datePublished"), *published_metas]):
        return Dates(date)
    shown_published, shown_changed = finder.shown()
    date = (
        shown_published or finder.marked("datepublished") or shown_changed or finder.first(page.linked("dateModified"))
    )
    date = date or finder.marked("datemodified") or finder.at_the_foot()
    return Dates(date, None if date else finder.first(changed_metas))


@lru_cache(maxsize=1024)
def _is_dated(meta_name: str) -> bool:
    return _DATED_META.search(meta_name) is not None


def _dated_metas(page: Statements) -> tuple[list[str], list[str]]:
    """The contents that tell of publication, and those that tell of a change. Open Graph's come first."""
    published, changed = list[str](), list[str]()
    for name in sorted(filter(_is_dated, page.metas), key=lambda name: not name.startswith("article:")):
        (changed if _CHANGED.search(name) else published).append(page.metas[name][0])
    return published, changed


class _Finder:
    def __init__(self, page: Statements, heading: Element | None) -> None:
        self._page, self._heading = page, heading
        self._month_first = (page.root.attr("lang") or "en").lower() in ("en", "en-us")

    def marked(self, name: str) -> int | None:
        """By a property of microdata."""
        return self.first(
            value_of(it) for it in self._page.microdata.get(name, [])[:_MAX_CANDIDATES] if is_own(it, self._heading)
        )

    def shown(self) -> tuple[int | None, int | None]:
        """The dates of publication and of change, from beside the heading or else from any `time` element."""
        found = list(self._own(self._beside_heading()))
        if len({seconds // DAY_SECONDS for seconds, is_change in found if not is_change}) >= _DATES_OF_A_LIST:
            return None, None
        if all(is_change for _, is_change in found):
            found += self._own(self._in_time_elements())
        published = next((seconds for seconds, is_change in found if not is_change), None)
        return published, next((seconds for seconds, is_change in found if is_change), None)

    def at_the_foot(self) -> int | None:
        """As in "This page was last edited on 3 May 2021"."""
        last: Node = self._page.root
        while children := last.children:
            last = children[-1]
        texts = [node.data for node in (last, *islice(last.preceding, _NODES_OF_FOOT)) if type(node) is Text]
        foot = " ".join(text for text in reversed(texts) if len(text) < 4 * _MAX_BYLINE_CHARS)
        if not has_year(foot) or not (cue := _LAST_CHANGE.search(foot.lower())):
            return None
        line = tidy(foot[cue.start() : cue.end() + _MAX_BYLINE_CHARS // 2])
        return next((date.seconds for date in dates_in(line, self._month_first)), None)

    def first(self, values: Iterable[str]) -> int | None:
        return next(filter(None, (stated_time(value, self._month_first) for value in values)), None)

    def _own(self, shown: Iterable[_Shown]) -> Iterator[tuple[int, bool]]:
        """The dates that are the page's, and whether each is of a change."""
        for seconds, label, element in shown:
            if not _OTHER_EVENT.search(label) and is_own(element, self._heading):
                yield seconds, _CHANGED.search(label) is not None

    def _beside_heading(self) -> Iterator[_Shown]:
        if (heading := self._heading) is None:
            return
        # Most pages have no year there, which is much quicker to tell than what each node is.
        if self._page.times or has_year(_text_after(heading)):
            yield from self._among(islice(heading.following, _NODES_AFTER), _CHARS_AFTER)
        if self._page.times or has_year(_text_of(islice(heading.preceding, _NODES_BEFORE))):
            yield from self._among(islice(heading.preceding, _NODES_BEFORE), _CHARS_BEFORE)

    def _in_time_elements(self) -> Iterator[_Shown]:
        for element in self._page.times[:_MAX_CANDIDATES]:
            if seconds := self.first([value_of(element), element.text]):
                yield seconds, _label_of(element, ""), element

    def _among(self, nodes: Iterable[Node], chars: int) -> Iterator[_Shown]:
        for node in nodes:
            if type(node) is not Text:
                if type(node) is Element and node.tag == "time" and (seconds := self.first([value_of(node)])):
                    yield seconds, _label_of(node, ""), node
                continue
            text = node.data.strip()
            if not text or not isinstance(parent := node.parent, Element) or parent.tag in ("script", "style", "title"):
                continue
            if has_year(text) and len(text := tidy(text)) <= _MAX_BYLINE_CHARS and _is_short(parent):
                for date in dates_in(text, self._month_first):
                    yield date.seconds, _label_of(node, text[: date.start]), parent
            if (chars := chars - len(text)) < 0:
                return


def _text_of(nodes: Iterable[Node]) -> str:
    return " ".join([node.data for node in nodes if type(node) is Text])


def _text_after(heading: Element) -> str:
    """At least as much as a byline may lie in."""
    pieces, size, box = [], 0, heading
    while isinstance(parent := box.parent, Element):
        for sibling in box.next_siblings:
            pieces.append(text := " ".join(islice(sibling.strings, _NODES_AFTER // 4)))
            if (size := size + len(text.strip())) > 2 * _CHARS_AFTER:
                return " ".join(pieces)[: 8 * _CHARS_AFTER]
        box = parent
    return " ".join(pieces)


def _is_short(line: Element) -> bool:
    """A date in a paragraph of prose, or in code, is part of what the page tells."""
    paragraph = line.closest("p, li, dd")
    return not line.closest("pre, code") and (paragraph is None or len(tidy(paragraph.text)) <= _MAX_LINE_CHARS)


def _label_of(node: Node, own_words: str) -> str:
    """The few words before a date."""
    words = own_words.strip()
    if len(words) < 3:
        before = (it.data.strip() for it in islice(node.preceding, 6) if type(it) is Text)
        words = next(filter(None, before), "")
        words = words if len(words) < 30 else ""
    return words[-25:]
