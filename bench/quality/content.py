"""How much chrome does the index keep, and how much content does it lose, on real sites?

The truth is each site's own markup. Words are distinct per page, and summed over pages. A chrome-only word is in a
page's body but not in its true content. The line numbers of code count as neither.
"""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import turbohtml

import scova
from bench.harness import report, work
from bench.inputs import sites
from scova.pages.attributes import AttributeTable
from scova.pages.parse import Markup, parse

# Each site is indexed whole, and scored on this many of its pages.
SCORED_PAGES = 2000
_WORD = re.compile(r"\w+")
_GUTTERS = "span.lineno, td.listing_lines, pre.line-numbers, pre.src-line-numbers"
_SEMANTIC_TAGS = "main, nav, header, footer, aside, section, article, search"


@dataclass(frozen=True)
class Case:
    site: str
    # The page's content; or, after a `-`, its chrome.
    truth: str
    most_kept: float | None = None
    most_lost: float | None = None
    stripped: bool = False


CASES = [
    Case("python", "[role=main]", 1, 0.5),
    Case("postgresql", "-.navheader, .navfooter", 1, 1),
    Case("openjdk", "main", 1, 1),
    Case("rust", "main", 1, 1),
    Case("libreoffice-zh", "#DisplayArea", 1, 1),
    Case("libreoffice-it", "#DisplayArea", 1, 1),
    Case("python", "[role=main]", 2, 1, stripped=True),
    Case("apache", "-#page-header, #path, .up, .toplang, .bottomlang, #footer"),
    Case("debian-ja", "-.navheader, .navfooter"),
    Case("doxygen", ".headertitle, .contents"),
    Case("gtk-doc", "-table.navigation#top, .footer"),
    Case("haddock", "-#package-header, #alphabet, #footer"),
    Case("mkdocs", "#main-content"),
    Case("texinfo", "-div.header"),
    Case("texinfo", "-div.header", stripped=True),
]
# One for each of some other generators, and of use only here.
_SITES = sites.SITES | {
    site.name: site
    for site in (
        sites.Site("doxygen", "libeigen3-doc", "doc/libeigen3-dev/html"),
        sites.Site("gtk-doc", "libglib2.0-doc", "gtk-doc/html"),
        sites.Site("haddock", "libghc-aeson-doc", "doc/libghc-aeson-doc/html"),
        sites.Site("mkdocs", "python-djangorestframework-doc", "doc/python3-djangorestframework/html"),
        sites.Site("texinfo", "octave-doc", "doc/octave/octave.html"),
    )
}


def words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def true_words(html: bytes, truth: str) -> tuple[set[str], set[str]] | None:
    """A page's content words and its chrome-only words; None if it lacks the markup, as a redirection does."""

    def mark(document: turbohtml.Document) -> None:
        for gutter in document.select(_GUTTERS):
            gutter.decompose()
        for element in document.select(truth.removeprefix("-")):
            element.attrs["data-truth"] = ""

    page = parse([Markup(html)], mark)
    marked_openings = set(AttributeTable(page.openings).named("data-truth").owner.tolist())
    marked = [element for element, opening in enumerate(page.opening.tolist()) if opening in marked_openings]
    if not marked:
        return None
    inside, outside, place = [], [], page.text_start[page.elements_named(["body"])[0]]
    for start, end in zip(page.text_start[marked], page.text_end[marked], strict=True):
        outside.append(page.text_between(place, start))
        inside.append(page.text_between(start, end))
        place = max(place, end)
    outside.append(page.text_between(place, len(page.text)))
    content, chrome = (words(" ".join(part)) for part in ((outside, inside) if truth[0] == "-" else (inside, outside)))
    return content, chrome - content


def stripped(html: bytes) -> bytes:
    """The page without roles, classes, ids, ARIA labels or semantic tags."""
    document = turbohtml.parse(html, detect_encoding=True)
    for element in document.select("*"):
        for name in [name for name in element.attrs if name in ("role", "class", "id") or name.startswith("aria-")]:
            del element.attrs[name]
    return re.sub(rf"<(/?)(?:{_SEMANTIC_TAGS.replace(', ', '|')})\b".encode(), rb"<\1div", document.encode())


def _score(case: Case, scratch: Path) -> list[str]:
    site = _SITES[case.site]
    paths, folder = site.pages(), site.folder
    if case.stripped:
        folder = scratch / "site"
        for path in paths:
            copy = folder / path.relative_to(site.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(stripped(path.read_bytes()))
    random.Random(0).shuffle(paths)
    scored = kept = chrome_words = lost = content_words = 0
    with scova.Index(scratch / "index") as index:
        index.crawl(str(folder))
        for path in paths:
            if scored == SCORED_PAGES or not (truth := true_words(path.read_bytes(), case.truth)):
                continue
            try:
                found = words(index.extract((folder / path.relative_to(site.folder)).as_uri()).text)
            except scova.errors.UsageError:  # Not indexed: it says noindex, or is a link out of the folder.
                continue
            content, chrome = truth
            scored += 1
            kept, chrome_words = kept + len(chrome & found), chrome_words + len(chrome)
            lost, content_words = lost + len(content - found), content_words + len(content)
    name = case.site + ", stripped" * case.stripped
    return [
        name,
        f"{scored:,}",
        _share(kept, chrome_words, case.most_kept),
        _share(lost, content_words, case.most_lost),
    ]


def _share(part: int, whole: int, target: float | None) -> str:
    percent = 100 * part / whole
    verdict = "" if target is None else f" (target {target:g}%: {'met' if percent <= target else 'MISSED'})"
    return f"{percent:.2f}%{verdict}"


def run() -> None:
    rows = []
    for case in CASES:
        if case.site in (work.OPTIONS.sites or _SITES):
            with work.scratch() as scratch:
                rows.append(_score(case, scratch))
    report.table("Content and chrome", ["Site", "Pages scored", "Chrome-only words kept", "Content words lost"], rows)
