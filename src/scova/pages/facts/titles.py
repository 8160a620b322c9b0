"""What is a page called, without its site's name?

A page names itself up to three times: in `title`, in `og:title` and in its heading. The heading is what readers see,
so it wins if it agrees with one of the others.
"""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from scova.pages.facts.statements import Statements, tidy, types_of

_MAX_HEADINGS, _MAX_HEADING_CHARS, _MAX_TITLE_CHARS = 8, 250, 1000
_LINKS_AT_THE_TOP, _MAX_DEPTH = 20, 8
# A heading and a title agree if they share this much of the words of each.
_OF_HEADING, _OF_TITLE = 0.2, 0.3
_LESSER_HEADINGS = ("h2", "h3")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_SEPARATOR = re.compile(r" (?:(?:[-—–·•»«›~|｜]+|::) |(?=\[[^\[\]]+\]$|\([^()]+\)$))|[|｜]")
_BAR = re.compile(r"(?:^|\s+)\|\s+|\s*｜\s*")
_HOST = re.compile(r"https?://(?:[\w-]+\.)*?([\w-]+)(?:\.com?)?\.[a-z]+(?:/|$)")
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+/?|[./]*/)(?:index\.\w+)?")
# What a heading holds that is not its name: what is not shown as text, and the mark that links to it.
_UNNAMING_TAGS = frozenset({"script", "style", "svg", "button", "rt", "rp"})
_ANCHOR_MARKS = " ¶§#\u200b\uf0c1🔗"


class PageTitle(NamedTuple):
    """`heading` is the element that shows it, or failing that the page's likeliest main heading."""

    text: str
    heading: Element | None


def find_title(page: Statements) -> PageTitle:
    """The text is "" for a page that has no name."""
    title = page.title[:_MAX_TITLE_CHARS]
    shared = (page.meta("og:title", "twitter:title") or "".join(page.linked("headline")[:1]))[:_MAX_TITLE_CHARS]
    named = (PageTitle(_name_in(heading), heading) for heading in page.headings[:_MAX_HEADINGS])
    headings = [it for it in named if 0 < len(it.text) <= _MAX_HEADING_CHARS]
    if not shared and len(headings) == 1 and _is_plainly_named(page, title, headings[0]):
        return headings[0]

    if not (shared or headings or _SEPARATOR.search(title)) and title:
        return PageTitle(title, _first_named(page, title))

    site_names = _site_names(page, title, headings)
    own_titles = [own for text in (title, shared) if (own := _without_site(text, site_names))]
    headings = [it for it in headings if _words(it.text) not in site_names]
    if not own_titles:
        return headings[0] if headings else PageTitle(title or shared, None)
    best = _best_heading(headings, own_titles)
    if best and _is_slogan(page, best, own_titles):
        return PageTitle(_without_known_ending(page, _main_part(own_titles[-1])), best.heading)
    if best := best or _lesser_heading(page, own_titles):
        return PageTitle(_main_part(_without_site(best.text, site_names) or best.text), best.heading)
    return PageTitle(_without_known_ending(page, _main_part(own_titles[-1])), headings[0].heading if headings else None)


def _is_plainly_named(page: Statements, title: str, heading: PageTitle) -> bool:
    """The commonest cases, which are quick to tell: the title begins with the heading, or with most of it."""
    text, size = heading.text, len(heading.text)
    if "|" in text or "｜" in text or "og:site_name" in page.metas:
        return False
    if text == title:
        return True
    if not (title.startswith(text) and _SEPARATOR.match(title, size)):
        cut = _SEPARATOR.search(title)
        if (
            not cut
            or cut.start() < _OF_TITLE * size
            or title[: cut.start()] not in text
            or len(page.headings[0].children) > 1
        ):
            return False
    return not _is_logo(page.headings[0])


def _best_heading(headings: list[PageTitle], own_titles: list[str]) -> PageTitle | None:
    """The one that agrees best with a title or a part of it, if any agrees."""
    beginnings = _beginnings(own_titles)
    parts = [set(words) for words in (*beginnings, *map(_words, _SEPARATOR.split(" | ".join(own_titles))[1:]))]
    best, best_score = None, (False, 0)
    for heading in headings:
        words = set(_words(heading.text))
        for part in parts:
            score = words == part, (shared := len(words & part))
            if score > best_score and shared >= _OF_HEADING * len(words) and shared >= _OF_TITLE * len(part):
                best, best_score = heading, score
    if best and best.heading is not None and not best_score[0]:
        # A label, a date or a subtitle may stand in the heading, in an element of its own.
        for piece in map(tidy, best.heading.strings):
            if _words(piece) in beginnings and 2 * len(piece) > len(best.text):
                return PageTitle(piece, best.heading)
    return best


def _is_slogan(page: Statements, heading: PageTitle, own_titles: list[str]) -> bool:
    """Outside an article, a heading gives way to two titles that agree with each other and have other words."""
    if len(own_titles) < 2 or own_titles[0] != own_titles[1] or page.meta("og:type") == "article":
        return False
    parts = [set(words) for words in (*_beginnings(own_titles), *map(_words, _SEPARATOR.split(own_titles[0])))]
    return set(_words(heading.text)) not in parts and not (heading.heading and heading.heading.closest("article"))


def _first_named(page: Statements, title: str) -> Element | None:
    lesser = islice(page.root.iter_elements(_LESSER_HEADINGS), _MAX_HEADINGS)
    return next((heading for heading in lesser if tidy(heading.text).startswith(title)), None)


def _lesser_heading(page: Statements, own_titles: list[str]) -> PageTitle | None:
    """A heading below `h1` with just the words of the title, or of its beginning."""
    wanted = _beginnings(own_titles)
    for element in islice(page.root.iter_elements(_LESSER_HEADINGS), _MAX_HEADINGS):
        if _words(text := _name_in(element)) in wanted and text:
            return PageTitle(text, element)
    return None


def _beginnings(titles: list[str]) -> list[tuple[str, ...]]:
    """The words of each title, and of what stands before each of its separators."""
    ends = ((text, end) for text in titles for end in (*(cut.start() for cut in _SEPARATOR.finditer(text)), None))
    return [_words(text[:end]) for text, end in ends]


def _without_known_ending(page: Statements, title: str) -> str:
    """Less its last part, if that is what the page's logo or its link home says."""
    if not (cuts := list(_SEPARATOR.finditer(title))):
        return title
    ending = _words(title[cuts[-1].end() :])
    for link in islice(page.root.iter_elements("a"), _LINKS_AT_THE_TOP):
        if _leads_home(link):
            names = [link.text, link.attr("title"), *(image.attr("alt") for image in link.iter_elements("img"))]
            if any(_words(name or "")[: len(ending)] == ending for name in names):
                return title[: cuts[-1].start()]
    return title


def _main_part(title: str) -> str:
    """Only a bar is sure to set something apart from the page's name."""
    return next(filter(None, _BAR.split(title)), title)


def _site_names(page: Statements, title: str, headings: list[PageTitle]) -> set[tuple[str, ...]]:
    """The words of each name that the page gives to its site."""
    names = [page.meta("og:site_name"), page.meta("application-name")]
    names += [str(item.get("name", "")) for item in page.items if "WebSite" in types_of(item)]
    names += [text for text, heading in headings if heading is not None and _is_logo(heading)]
    first, *others = _SEPARATOR.split(title)
    if others:
        last, shown = _words(others[-1]), {_words(it.text) for it in headings}
        host = _HOST.match(page.meta("og:url"))
        names += [part for part in (first, others[-1]) if host and "".join(_words(part)) == host[1].replace("-", "")]
        # A title's last part is the site's name if it is in brackets, or if another heading has its first.
        is_in_brackets = others[-1].startswith("[")
        if last in shown and (is_in_brackets or _words(first) in shown or _lesser_heading(page, [first])):
            names.append(others[-1])
    return {_words(name) for name in names if name}


def _without_site(title: str, site_names: set[tuple[str, ...]]) -> str:
    """Empty if the title is nothing but the site's name."""
    if not site_names:
        return title
    for cut in _SEPARATOR.finditer(title):
        if _words(title[cut.end() :]) in site_names:
            return title[: cut.start()]
    for cut in _SEPARATOR.finditer(title):
        if _words(title[: cut.start()]) in site_names:
            return title[cut.end() :]
    return "" if _words(title) in site_names else title


def _is_logo(heading: Element) -> bool:
    link = heading.select_one("a[href]") or heading.closest("a[href]")
    return link is not None and _leads_home(link)


def _leads_home(link: Element) -> bool:
    return link.attr("rel") == "home" or _HOME.fullmatch(link.attr("href") or "") is not None


def _name_in(heading: Element) -> str:
    text = tidy("".join(_shown_pieces(heading, 0)))
    return text if text.endswith(("C#", "F#")) else text.rstrip(_ANCHOR_MARKS)


def _shown_pieces(element: Element, depth: int) -> list[str]:
    pieces = []
    for child in element.children:
        if type(child) is Text:
            pieces.append(child.data)
        elif type(child) is not Element or (tag := child.tag) in _UNNAMING_TAGS:
            continue
        elif child.attr("hidden") is None and child.attr("aria-hidden") != "true":
            gap = " " if tag in ("br", "div", "p") else ""
            pieces += [gap, *(_shown_pieces(child, depth + 1) if depth < _MAX_DEPTH else [child.text]), gap]
    return pieces


@lru_cache(maxsize=64)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))
