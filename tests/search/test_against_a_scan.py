"""Do generated queries agree with reading every page, however the pages fall into segments?"""

import fnmatch
import random
import re
from dataclasses import dataclass
from functools import cache

import pytest
import Stemmer
from support.shelf import Shelf, highlighted, page

from scova.search import threads
from scova.search.retrievers.words import terms

WORDS = re.findall(r"\w+", "tea teas teapot green greener run running runs milk ilk cup cups kettle settle pot pots")
CHARACTERS = "甲乙丙丁"
GAPS = [" "] * 8 + [", ", "::", "++ ", " := "]
# Enough tokens for indexing to take them in more than one piece, and enough hits for ranking to sample them.
PAGES = 1200
stem = cache(Stemmer.Stemmer("english").stemWord)


@dataclass
class Text:
    title: str
    blocks: list[str]
    chrome: str

    def markup(self, chance: random.Random) -> str:
        body = "".join(f"<p>{_with_bold(block, chance)}</p>" for block in self.blocks)
        return page(f"<nav data-scova-ignore>{self.chrome}</nav>{body}", self.title)


def _with_bold(block: str, chance: random.Random) -> str:
    start, end = sorted(chance.choices(range(len(block) + 1), k=2))
    return f"{block[:start]}<b>{block[start:end]}</b>{block[end:]}"


def _line(chance: random.Random, most: int) -> str:
    if chance.random() < 0.15:
        return "".join(chance.choices(CHARACTERS + "，", k=chance.randint(2, 3 * most)))
    return "".join(chance.choice(WORDS) + chance.choice(GAPS) for _ in range(chance.randint(1, most))).strip()


def _text(chance: random.Random) -> Text:
    blocks = [_line(chance, 6) for _ in range(chance.randint(1, 4))]
    if chance.random() < 0.02:
        blocks.append(" ".join(chance.choices(chance.sample(WORDS, 3), k=5000)))
    return Text(" ".join(chance.sample(WORDS, 2)), blocks, _line(chance, 2))


@cache
def _words(block: str) -> frozenset[str]:
    return frozenset(re.findall("[a-z]+", block))


def _leaf(chance: random.Random):
    """A typed term, and whether one block holds it."""
    first, second = chance.choices(WORDS, k=2)
    piece, run = first[: chance.randint(2, 4)], "".join(chance.choices(CHARACTERS, k=chance.randint(1, 4)))
    glob = chance.choice([f"{piece}*", f"*{first[1:3]}*", f"*{first[-2:]}", f"{first[0]}*{first[-1]}"])
    return chance.choice(
        [
            *[(first, lambda block: stem(first) in map(stem, _words(block)))] * 4,
            (f'"{first}"', lambda block: first in _words(block)),
            (f'"{first} {second}"', lambda block: re.search(rf"\b{first}\W+{second}\b", block)),
            (f"{first}::{second}", lambda block: re.search(rf"\b{first}::{second}\b", block)),
            (f"{first}++", lambda block: re.search(rf"\b{first}\+\+", block)),
            (":=", lambda block: ":=" in block),
            (glob, lambda block: fnmatch.filter(_words(block), glob)),
            (f'"{run}"', lambda block: run in block),
        ]
    )


def _query(chance: random.Random, depth: int):
    """A typed query, and whether a page with this title and these blocks matches it."""
    shape = chance.choice(["leaf", "leaf", "title", *(["AND", "OR", "", "-"] * 2 if depth else [])])
    if shape in ("leaf", "title"):
        typed, holds = _leaf(chance)
        if shape == "title" and typed != ":=" and "::" not in typed:
            return f"title:{typed}", lambda title, blocks: bool(holds(title))
        return typed, lambda title, blocks: any(map(holds, [title, *blocks]))
    (left, in_left), (right, in_right) = _query(chance, depth - 1), _query(chance, depth - 1)
    if shape == "OR":
        return f"( {left} OR {right} )", lambda *text: in_left(*text) or in_right(*text)
    if shape == "-":
        return f"( {left} NOT {right} )", lambda *text: in_left(*text) and not in_right(*text)
    return f"( {left} {shape} {right} )", lambda *text: in_left(*text) and in_right(*text)


@pytest.fixture(scope="module")
def texts():
    chance = random.Random(1)
    return {f"p{number}": _text(chance) for number in range(PAGES)}


@pytest.fixture(scope="module")
def whole(tmp_path_factory, texts):
    chance = random.Random(2)
    shelf = Shelf(tmp_path_factory.mktemp("whole")).add({name: text.markup(chance) for name, text in texts.items()})
    with shelf.index:
        yield shelf


@pytest.fixture(scope="module")
def pieces(tmp_path_factory, texts):
    """The same pages in three sources, the first in two segments, where some replace others that are now dead."""
    chance, shelf = random.Random(2), Shelf(tmp_path_factory.mktemp("pieces"))
    markups = [(name, text.markup(chance)) for name, text in texts.items()]
    for name in texts:
        shelf.file_name(name)
    first, second, third = markups[:-200], markups[-200:-10], markups[-10:]
    shelf.add(dict(first) | {name: page(f"<p>{'tea milk ' * 50}{name}</p>") for name, _ in first[::20]})
    shelf.add(dict(first[::20])).add(dict(second), "1").add(dict(third), "2")
    with shelf.index:
        yield shelf


@pytest.mark.parametrize("everywhere", [False, True])
def test_hits_are_the_pages_that_a_scan_finds(pieces, texts, everywhere):
    chance, with_hits = random.Random(4), 0
    for _ in range(250):
        typed, matches = _query(chance, 2)
        expected = {name for name, it in texts.items() if matches(it.title, it.blocks + [it.chrome] * everywhere)}
        assert pieces.found(f"{typed} in:all" if everywhere else typed) == expected, typed
        with_hits += bool(expected)
    assert with_hits > 150


def test_scores_do_not_depend_on_segments_or_dead_pages(whole, pieces):
    segments = pieces.index.snapshot().segments
    assert len(segments) >= 4
    chance = random.Random(5)
    for _ in range(60):
        typed, _ = _query(chance, 1)
        ours, theirs = (
            {shelf.name(hit): hit.score for hit in shelf.index.search(typed, limit=PAGES).hits}
            for shelf in (whole, pieces)
        )
        assert ours == pytest.approx(theirs, abs=1e-5), typed


def test_hits_do_not_depend_on_how_matches_are_batched(pieces, monkeypatch):
    chance = random.Random(8)
    queries = [_query(chance, 1)[0] for _ in range(60)]
    together = [pieces.index.search(typed, limit=200).hits for typed in queries]
    monkeypatch.setattr(terms, "_BATCH_MATCHES", 0)
    assert [pieces.index.search(typed, limit=200).hits for typed in queries] == together


def test_hits_and_elements_do_not_depend_on_threads(pieces, monkeypatch):
    def answers():
        hits = [pieces.index.search(typed, limit=200).hits for typed in queries]
        selectors = [f'p:contains("{word}")' for word in WORDS]
        return hits, [(pieces.index.select(it, 300).matches, pieces.index.select(it, 0).total) for it in selectors]

    chance = random.Random(9)
    queries = [_query(chance, 1)[0] + chance.choice(["", " in:all", " p:tea"]) for _ in range(90)]
    alone = answers()
    monkeypatch.setattr(threads, "usable_cores", lambda: 4)
    monkeypatch.setattr(threads, "HEAVY_SECONDS", -1)
    monkeypatch.setattr(threads, "WORTH_THREADS_SECONDS", -1)
    assert answers() == alone


def test_pages_of_results_join_up(pieces):
    chance = random.Random(6)
    for _ in range(30):
        typed = " ".join(chance.sample(WORDS, chance.randint(1, 3))) + chance.choice(["", "", " sort:size"])
        paged = [name for number in range(1, 20) for name in pieces.ranked(typed, limit=7, page=number)]
        assert paged == pieces.ranked(typed)[: 19 * 7], typed


def test_a_snippet_is_content_with_every_match_highlighted(pieces, texts):
    chance = random.Random(7)
    for _ in range(100):
        words = chance.sample(WORDS, chance.randint(1, 3))
        stems = set(map(stem, words))
        for hit in pieces.index.search(" ".join(words), exact=True).hits:
            content = " ".join(texts[pieces.name(hit)].blocks)
            assert hit.snippet.strip("… ") in content
            assert highlighted(hit) == [word for word in re.findall("[a-z]+", hit.snippet) if stem(word) in stems]
            assert hit.highlights or stems.isdisjoint(map(stem, re.findall("[a-z]+", content)))
