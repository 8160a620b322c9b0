"""What chrome does a group of pages share?"""

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from scova.columns.spans import hash_spans, intern_keys, owners_of
from scova.columns.types import Ints, Mask
from scova.pages.content.inner.finding import learn_recurring
from scova.pages.content.network import shipped_model
from scova.pages.content.templates.evidence import Evidence
from scova.pages.content.templates.judge import Judge, Opinion, chrome_of_lone_pages
from scova.pages.content.templates.notices import Usual, learn_usual
from scova.pages.content.templates.parts import Address, Parts, walk
from scova.pages.content.templates.rows import Rows
from scova.pages.content.templates.survey import Survey, among, pages_with
from scova.pages.content.templates.titles import site_names
from scova.pages.model import Pages, Zone

MIN_PAGES = 3
SAMPLE_PAGES = 40
# A template learned from fewer pages has surely missed something, so each page is judged by itself as well.
_TRUSTED_PAGES = 12
_NEVER_FITS = _UNBOUNDED = 1 << 30

# A place that holds so few blocks on every page is a line or two, and a long list there is something else.
_LINE_BLOCKS = 2

_SEVERAL, _MOST, _AGREEMENT = 0.1, 0.6, 0.8


@dataclass(frozen=True, order=True)
class Place:
    """Where chrome is, and what it may hold there. An odd page that has something else at the place keeps it."""

    key: int
    address: int
    # Neither its text nor a name outside the content identifies it, so a page's own list could be at the same place.
    vague: bool
    max_plain_bytes: int
    has_links: bool
    has_h1: bool
    max_blocks: int = _UNBOUNDED


@dataclass(frozen=True)
class Template:
    """It holds no counts and only rounded sizes, so that most edits to a site leave it equal."""

    places: tuple[Place, ...]
    # The paths of the parts that have places inside them.
    open_paths: tuple[int, ...]
    # A page with chrome at fewer places than this does not fit.
    least_matches: int
    title_beginnings: tuple[str, ...]
    title_endings: tuple[str, ...]
    # The keys of the rows of links that are chrome wherever among their siblings they are.
    stock: tuple[int, ...]
    usual: Usual
    # The hashes of the texts of forms and of labels that are chrome inside an article.
    recurring: tuple[int, ...]
    # The keys of the descriptions and text alternatives that most pages repeat.
    stock_notes: tuple[int, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "places": [list(astuple(place)) for place in self.places],
            "open_paths": list(self.open_paths),
            "least_matches": self.least_matches,
            "title_beginnings": list(self.title_beginnings),
            "title_endings": list(self.title_endings),
            "stock": list(self.stock),
            "usual": [list(keys) for keys in self.usual],
            "recurring": list(self.recurring),
            "stock_notes": list(self.stock_notes),
        }

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Template":
        return Template(
            places=tuple(Place(*place) for place in stored["places"]),
            open_paths=tuple(stored["open_paths"]),
            least_matches=stored["least_matches"],
            title_beginnings=tuple(stored["title_beginnings"]),
            title_endings=tuple(stored["title_endings"]),
            stock=tuple(stored.get("stock", ())),
            usual=Usual(*map(tuple, stored.get("usual", ()))),
            recurring=tuple(stored.get("recurring", ())),
            stock_notes=tuple(stored.get("stock_notes", ())),
        )


def learn(sample: Pages) -> Template:
    """The order of the sample's pages does not matter."""
    survey, everyone = Survey(sample), np.arange(len(sample))
    learner = _Learner(survey)
    walk(survey, everyone, learner.visit)
    if len(sample) < _TRUSTED_PAGES:
        least_matches = _NEVER_FITS
    elif learner.places:
        least_matches = max(1, int(np.sort(learner.matches)[len(sample) // 5]))
    else:
        least_matches = int(chrome_of_lone_pages(survey, everyone, shipped_model(), learner.chrome).any())

    def texts(blocks: Mask) -> list[str]:
        return list(map(sample.text_between, sample.block_start[blocks], sample.block_end[blocks]))

    return Template(
        tuple(sorted(learner.places)),
        tuple(sorted(learner.open_paths)),
        least_matches,
        *site_names(
            texts(survey.zones == Zone.TITLE), texts(survey.is_h1 & ~learner.chrome), has_chrome=bool(learner.places)
        ),
        stock=tuple(sorted(learner.stock)),
        usual=learn_usual(survey, learner.chrome, learner.enough(_SEVERAL)),
        recurring=learn_recurring(survey, learner.chrome),
    )


class _Learner:
    def __init__(self, survey: Survey) -> None:
        pages = survey.pages
        self._survey = survey
        self._parents: dict[int, int] = {}
        self.places: list[Place] = []
        self.stock: set[int] = set()
        self.open_paths: set[int] = set()
        self.chrome = np.zeros(len(survey.sizes), np.bool_)
        self._speech = self.chrome.copy()
        self.matches = np.zeros(len(pages), np.int64)
        texts = intern_keys(hash_spans(pages.text, pages.block_start, pages.block_end))[0]
        spread = pages_with(texts, owners_of(pages.page_blocks)).take(texts)
        repeated, everywhere = spread >= self.enough(_SEVERAL), spread >= self.enough(0.7)
        model = shipped_model() if len(pages) < _TRUSTED_PAGES else None
        evidence = Evidence(survey, np.arange(len(pages)), model, repeated, everywhere)
        self._judge, self._originals = Judge(evidence), evidence.original_pages()

    def enough(self, share: float) -> float:
        return max(2, share * len(self._survey.pages))

    def visit(self, parts: Parts) -> tuple[Mask, Mask]:
        opinion = self._judge.opinion(parts)
        chrome = np.zeros(len(parts.page), np.bool_)
        everything = ~chrome
        # The surest addresses go first, and a later one is kept only for what those leave.
        for address, allowed, share in [
            (Address.NAME, parts.named, _SEVERAL),
            (Address.TEXT, everything, _MOST),
            (Address.FROM_START, everything, _SEVERAL),
            (Address.FROM_END, everything, _SEVERAL),
            (Address.NAME, ~parts.named, _SEVERAL),
            (Address.TEXT, everything, _SEVERAL),
        ]:
            chrome |= self._elect(parts, opinion, address, allowed & ~chrome, self.enough(share))
        self.matches += np.bincount(parts.page[chrome], minlength=len(self.matches))

        self._speech[parts.blocks(opinion.speech)] = True
        rows = Rows(self._survey, parts, ~chrome & ~self._speech.take(parts.first))
        if len(stock := rows.stock_keys(self._originals)):
            self.stock.update(stock.tolist())
            chrome |= rows.matching(stock)
        self.chrome[parts.blocks(chrome)] = True

        self._parents.update(zip(parts.path.tolist(), parts.parent_path.tolist(), strict=True))
        for path in set(parts.parent_path[chrome].tolist()):
            while path:
                self.open_paths.add(path)
                path = self._parents[path]
        # A later walk knows only paths, so it must see here the same parts that it will see then.
        return chrome, among(parts.path, parts.path[opinion.worth_opening & ~chrome])

    def _elect(self, parts: Parts, opinion: Opinion, address: Address, waiting: Mask, least_pages: float) -> Mask:
        """Add the places at which the pages agree that there is chrome, and give the parts at them."""
        keys = parts.addresses[address]
        votes = opinion.if_several | opinion.if_most
        if not (waiting := waiting & votes).any():
            return waiting
        groups, firsts = intern_keys(keys)

        def spread(chosen: Mask) -> Ints:
            return pages_with(groups[chosen], parts.page[chosen], len(firsts))

        heard = votes | ~opinion.undecided | (address != Address.TEXT)
        agreed = np.bincount(groups, votes) >= _AGREEMENT * np.bincount(groups, heard)
        common = (spread(opinion.if_several) >= least_pages) | (spread(votes) >= self.enough(_MOST))
        elected = agreed & common & (spread(waiting) >= self.enough(_SEVERAL / 2))
        if not elected.any():
            return elected.take(groups)

        linked = self._survey.linked.within(parts.first, parts.last)
        plain = self._survey.size.within(parts.first, parts.last) - linked
        has_h1 = np.bincount(groups, votes & (self._survey.h1s.within(parts.first, parts.last) > 0)) > 0
        has_links = np.bincount(groups, votes & (linked == 0)) == 0
        sure = parts.named[firsts] & (np.bincount(groups, opinion.if_several) > 0)
        most_plain, most_blocks = np.zeros((2, len(firsts)), np.int64)
        np.maximum.at(most_blocks, groups[votes], (parts.last - parts.first)[votes])
        np.maximum.at(most_plain, groups[votes], plain[votes])
        self.places += [
            Place(
                key=int(keys[firsts[group]]),
                address=int(address),
                vague=address != Address.TEXT and not sure[group],
                max_plain_bytes=1 << (3 * int(most_plain[group]) // 2 + 100).bit_length(),
                has_links=bool(has_links[group]),
                has_h1=bool(has_h1[group]),
                max_blocks=_UNBOUNDED if sure[group] or most_blocks[group] > _LINE_BLOCKS else 3 * _LINE_BLOCKS,
            )
            for group in np.flatnonzero(elected).tolist()
        ]
        return elected.take(groups)
