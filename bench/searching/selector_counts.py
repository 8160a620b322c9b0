"""Do selectors count on real sites what an independent parser and engine, Lexbor, counts?"""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from selectolax.lexbor import LexborHTMLParser

import scova
from bench.harness import report, work
from bench.inputs import sites

# fmt: off
SELECTORS = (
    "*", "a", "div div", "ul ul > li", "body > div", "table td code", "dt + dd", "h2 ~ p", "p + p + p", "h1, h2, h3",
    "a:not([title])", "[id]", ".note", "div.warning p, div.caution p", "#docContent *, #searchbox *", "a[href^='#']",
    "a[href$='.html']", "[href*='&']", "[class~=internal]", "[class|=sig]", "[title*='the' i]", "[align=LEFT]",
    "meta[name][content]", ":any-link:not([href^=http])", ":root", "li:first-child", "td:last-child",
    "p > :only-child", "tr:nth-child(even)", "li:nth-child(3n+1)", "li:nth-last-child(-n+2)", "p:first-of-type",
    "body :nth-of-type(2)", "dd:nth-last-of-type(2)", "code:only-of-type", ":is(h2, h3) > :is(a, code)",
    ":where(ul, ol):not(li *)", "div:has(> pre)", "div:has(table td)", "dt:has(+ dd > p)", "h2:has(~ pre, a)",
    "table:not(:has(th))", "body :not(div, span, p > *)", "li:has(li):not(:has(li li))",
)
# fmt: on


def run() -> None:
    for site in sites.chosen("postgresql", "python"):
        with work.scratch() as folder, scova.Index(folder) as index:
            index.crawl(site.folder)
            pages = indexed_files(index)
            ours = {selector: index.select(selector, 0).total for selector in SELECTORS}
        theirs = dict.fromkeys(SELECTORS, 0)
        for page in pages:
            tree = LexborHTMLParser(page.read_bytes())
            for selector in SELECTORS:
                theirs[selector] += len({node.mem_id for node in tree.css(selector)})
        rows = [
            [f"`{it}`", f"{ours[it]:,}", f"{theirs[it]:,}", "" if ours[it] == theirs[it] else "DIFFERS"] for it in ours
        ]
        equal = sum(ours[selector] == theirs[selector] for selector in SELECTORS)
        title = f"{site.name}, {len(pages):,} pages: {equal} of {len(SELECTORS)} counts are equal"
        report.table(title, ["Selector", "Scova", "Lexbor", ""], rows)


def indexed_files(index: scova.Index) -> list[Path]:
    """The HTML pages that a crawl of a folder kept: not those that only redirect or repeat another."""
    roots = index.select(":root", None, max_text_characters=0).matches
    return [Path(url2pathname(urlsplit(root.url).path)) for root in roots]
