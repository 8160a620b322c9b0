"""The web site of a small college, with model-labelled queries, in `tests/search/relevance`."""

import re
from pathlib import Path

from support.shelf import Shelf, page

_FOLDER = Path(__file__).parents[1] / "search" / "relevance"


def college(folder: Path) -> Shelf:
    """In `college.md`, `# name: Title` begins a page and `## Heading` a section."""
    pages = {}
    for text in (_FOLDER / "college.md").read_text("utf-8").removeprefix("# ").split("\n# "):
        first, *lines = text.strip().split("\n")
        name, title = first.split(": ")
        pages[name] = page(f"<h1>{title}</h1>{''.join(map(_markup, lines))}", title)
    return Shelf(folder).add(pages)


def judged(name: str) -> list[tuple[str, str]]:
    """Each query with the name of its right page."""
    return [tuple(line.split("\t")) for line in (_FOLDER / f"{name}.tsv").read_text("utf-8").splitlines()]


def mean_reciprocal_rank(shelf: Shelf, queries: list[tuple[str, str]]) -> float:
    rankings = [(shelf.ranked(query, limit=10), right) for query, right in queries]
    return sum(1 / (ranking.index(right) + 1) for ranking, right in rankings if right in ranking) / len(rankings)


def _markup(line: str) -> str:
    if heading := re.fullmatch("## (.*)", line):
        return f'<h2 id="{heading[1].lower().replace(" ", "-")}">{heading[1]}</h2>'
    return f"<p>{line}</p>"
