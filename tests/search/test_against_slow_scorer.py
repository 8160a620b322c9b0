"""Are the scores those that a slow, obvious scorer gives, in an index of several segments with dead pages?"""

import random

import pytest
from support.shelf import Shelf, page
from support.slow_scorer import Page, SlowScorer, stem

FAMILIES = "tea teas,run runs running,cup cups,kettle,brew brewed brewing,leaf,pot pots,steam steamed,roast,jasmine"
WORDS = FAMILIES.replace(",", " ").split()
FILLERS = [f"filler{letter}" for letter in "bcdfghjklmnpqrtvwxz"]
PAGES = 1500


def _words(chance, most):
    """Some words are on most pages, and some on few."""
    weights = [1 / (1 + rank) ** 1.2 for rank in range(len(WORDS))] + [0.3] * len(FILLERS)
    return chance.choices(WORDS + FILLERS, weights, k=chance.randint(1, most))


def _page(chance, number, shelf, pages):
    title = _words(chance, 3)
    words, body = [(word, "title") for word in title], ""
    for block in range(chance.randint(1, 7)):
        name, shape = _words(chance, 2), chance.choice(["h2", "h3", "dt", "dt id", "", "", ""])
        if shape in ("h2", "h3"):
            words += [(word, "heading") for word in name]
            body += f"<{shape}>{' '.join(name)}</{shape}>"
        elif shape:
            words += [(word, "term" if shape == "dt" else "term with id") for word in name]
            body += f"<dl><dt{f' id=t{block}' if shape == 'dt id' else ''}>{' '.join(name)}</dt></dl>"
        opening, rest, last = _words(chance, 1), FILLERS[:5] + _words(chance, 20), _words(chance, 1)[0]
        ending, where = (f"<em>{last}</em>", "stressed") if chance.random() < 0.2 else (last, "prose")
        if block == 0 and number and where == "prose":
            target = f"p{chance.randrange(min(number, 40))}"
            pages[target].linked_as[last] += 1
            ending = f'<a href="{shelf.file_name(target)}">{last}</a>'
        words += [(opening[0], "first of paragraph"), *((word, "prose") for word in rest), (last, where)]
        body += f"<p>{' '.join(opening + rest)} {ending}.</p>"
    pages[f"p{number}"] = Page(words)
    return page(body, " ".join(title))


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    chance, shelf, pages = random.Random(1), Shelf(tmp_path_factory.mktemp("scores")), {}
    markups = {f"p{number}": _page(chance, number, shelf, pages) for number in range(PAGES)}
    # A second crawl replaces a sixth of the pages: enough for the others to take in their links.
    late = dict(list(markups.items())[45::6])
    shelf.add(markups | {name: page(f"<p>{'tea cup ' * 30}{name}</p>") for name in late}).add(late)
    with shelf.index:
        yield shelf, SlowScorer(pages)


def test_the_index_has_several_segments_and_dead_pages(twins):
    segments = twins[0].index.snapshot().manifest.sources[0].segments
    assert len(segments) > 1
    assert sum(segment.pages for segment in segments) > sum(segment.live_pages for segment in segments) == PAGES


def test_scores_are_those_of_the_slow_scorer(twins):
    shelf, slow = twins
    chance = random.Random(2)
    for count in [1] * 8 + [2] * 14 + [3] * 10:
        words = list({stem(word): word for word in chance.sample(WORDS, count)}.values())
        expected = slow.scores(words)
        hits = shelf.index.search(" ".join(words), limit=PAGES, exact=True).hits
        assert {shelf.name(hit) for hit in hits} == set(expected), words
        leading = 6 + 3 * len(words)
        least_leading = min(expected[shelf.name(hit)][0] for hit in hits[:leading])
        for rank, hit in enumerate(hits):
            alone, near = expected[shelf.name(hit)]
            assert hit.score == pytest.approx(alone + near * (rank < leading), abs=1e-4), (words, rank)
            assert rank < leading or alone < least_leading + 1e-4, (words, rank)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
        assert shelf.index.search(" ".join(words), exact=True).hits == hits[:10]
