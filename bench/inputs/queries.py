"""What might visitors of this site type? Seeded queries drawn from its own pages."""

import random
import re

import turbohtml

from bench.inputs.sites import Site

_WORD = re.compile(r"\b[^\W\d_]{3,}\b")
_NEIGHBOURS = re.compile(r"\b[a-z]{3,} [a-z]{3,}\b")
_OPERATORS = {"and", "not", "near", "xor", "adj"}
SHAPES = ("one word", "two words", "title word", "one word", "three words", "two words", "phrase", "one word")


def varied_queries(site: Site, count: int = 400, seed: int = 1) -> list[tuple[str, str]]:
    """Distinct (shape, query) pairs. Each is taken from a random page, so common and rare words both come up."""
    chance = random.Random(seed)
    pages = site.pages()
    shapes: dict[str, str] = {}
    for _ in range(count * 20):
        shape = SHAPES[len(shapes) % len(SHAPES)]
        if query := _query(turbohtml.parse(chance.choice(pages).read_bytes()), shape, chance):
            shapes.setdefault(query, shape)
        if len(shapes) == count:
            break
    return [(shape, query) for query, shape in shapes.items()]


def _query(page: turbohtml.Document, shape: str, chance: random.Random) -> str | None:
    # Words of a footer would be easy for Scova, which leaves them out, and hard for the peers, which do not.
    main = page.select_one("main, [role=main]") or page
    parts = page.select("title") if shape == "title word" else main.select("p, dd, td, div:not(:has(div))")
    text = "\n".join(run for part in parts for run in part.strings)
    if shape == "phrase":
        pairs = _NEIGHBOURS.findall(text)
        return f'"{chance.choice(pairs)}"' if pairs else None
    words = sorted({word.lower() for word in _WORD.findall(text)} - _OPERATORS)
    length = {"two words": 2, "three words": 3}.get(shape, 1)
    return " ".join(chance.sample(words, length)) if len(words) >= length else None
