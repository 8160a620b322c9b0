"""What score should a page have for some English words? This works it out word by word, and imports none of Scova.

The weights are written out again on purpose: a change to the ranking must be made here too.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import Stemmer

stem = cache(Stemmer.Stemmer("english").stemWord)

# By where a word stands: the mentions that it counts as, what it adds as the page's best place, what it gives a
# passage, and the share of that which lasts over the text below it.
WORTH = {
    "title": (1.0, 0.0, 0.9, 0.5),
    "heading": (3.0, 0.3, 1.5, 0.5),
    "term": (2.0, 0.15, 1.2, 0.3),
    "term with id": (3.0, 0.35, 1.5, 0.3),
    "stressed": (1.5, 0.2, 1.0, 0.0),
    "first of paragraph": (1.0, 0.02, 1.0, 0.0),
    "prose": (1.0, 0.0, 1.0, 0.0),
}
# The index rounds a page's mentions of a word up to one of these.
MENTION_STEPS = [2 ** (-5 + 14 * step / 254) for step in range(255)]


@dataclass
class Page:
    """`words` are pairs of a word and a key of WORTH, in order. `linked_as` counts the words of links to the page."""

    words: list[tuple[str, str]]
    linked_as: Counter[str] = field(default_factory=Counter)

    def places(self, word):
        return [(at, where) for at, (other, where) in enumerate(self.words) if stem(other) == stem(word)]


class SlowScorer:
    def __init__(self, pages):
        self.pages = pages
        self.mean_length = sum(len(page.words) for page in pages.values()) / len(pages)
        self.stems = {name: {stem(word) for word, _ in page.words} for name, page in pages.items()}

    def matching(self, words):
        return [name for name, stems in self.stems.items() if stems.issuperset(map(stem, words))]

    def rarity(self, word):
        holders = len(self.matching([word]))
        return math.log(1 + (len(self.pages) - holders + 0.5) / (holders + 0.5))

    def scores(self, words):
        """For each page with all the words: its score word by word, and what nearness adds if it is a leading one."""
        rarities = [self.rarity(word) for word in words]
        scores = {}
        for name in self.matching(words):
            page = self.pages[name]
            alone = sum(rarity * self._word_score(page, word) for word, rarity in zip(words, rarities, strict=True))
            near = _best_passage(page, words, rarities) + _in_order(page, words, rarities) if len(words) > 1 else 0
            scores[name] = (alone, near)
        return scores

    def _word_score(self, page, word):
        standing = [where for _, where in page.places(word)]
        mentions = sum(WORTH[where][0] for where in standing)
        mentions = next(step for step in MENTION_STEPS if step > mentions - 1e-6)
        score = mentions / (mentions + 0.4 + 0.6 * len(page.words) / self.mean_length)
        is_as_typed = any(other == word for other, _ in page.words)
        return (score + _prominence(page, word, standing)) * (1.0 if is_as_typed else 0.8)


def _prominence(page, word, standing):
    prominence = max(WORTH[where][1] for where in standing)
    if "title" in standing:
        prominence += 0.15 + 0.3 / sum(where == "title" for _, where in page.words)
    prominence = _in_steps(prominence)
    written = {other for other, _ in page.words if stem(other) == stem(word)}
    links = sum(page.linked_as[form] for form in written)
    return _in_steps(prominence + 0.5 * links / (links + 2))


def _in_steps(prominence):
    return math.floor(prominence * 128 + 0.5) / 128


def _best_passage(page, words, rarities):
    """A passage ends at any of the words. Each word gives less the further back it last stood."""
    places = [page.places(word) for word in words]
    best = 0.0
    for end in (at for own in places for at, _ in own):
        worth = 0.0
        for own, rarity in zip(places, rarities, strict=True):
            if earlier := [place for place in own if place[0] <= end]:
                at, where = earlier[-1]
                _, _, gives, lasting = WORTH[where]
                near, far = 1 / (1 + (end - at) / 5), 1 / (1 + (end - at) / 150)
                worth += rarity * gives * (lasting * far + (1 - lasting) * near)
        best = max(best, worth)
    return 0.5 * best


def _in_order(page, words, rarities):
    worth = 0.0
    for (first, second), pair in zip(pairwise(words), pairwise(rarities), strict=True):
        following = {at for at, _ in page.places(second)}
        mentions = sum(WORTH[where][2] for at, where in page.places(first) if at + 1 in following)
        worth += 0.3 * min(pair) * mentions / (mentions + 1)
    return worth
