"""Are three versions of one manual searched as well as one, and do the pages of single manuals stay apart?

The older versions are made from the real one by seeded edits: paragraphs go, words change, and some pages are missing.
"""

import random
import re
import shutil
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

import numpy as np

import scova
from bench.harness import work
from bench.harness.report import table
from bench.inputs import sites
from bench.inputs.judged_sets import SETS, JudgedSet
from bench.quality.relevance import BASE_URL, scova_index
from scova.search.copies.groups import copy_groups

# For each older version: the share of its paragraphs that are edited, and of its pages that are missing.
_OLDER = {"v1": (0.3, 0.1), "v2": (0.1, 0.03)}
_UNCHANGED_PAGES = 0.2
_MAX_LOSS = 0.01
_PARAGRAPH = re.compile(r"<p>.*?</p>", re.DOTALL)
_PLAIN_WORD = re.compile(r"(?<= )[a-z]{4,}(?= [^<>]*<)")
_SINGLE_MANUALS = ("python", "postgresql", "django", "apache-en", "sqlite", "git", "libreoffice-en", "openjdk")


def run() -> None:
    chosen = [it for it in SETS if isinstance(it, JudgedSet) and it.name.startswith("known-item-")]
    rows = [_compare(it) for it in chosen if it.corpus.name in (work.OPTIONS.sites or [it.corpus.name])]
    columns = ["Set", "MRR@10, one version", "Three versions", "Target", "Top tens with a page twice", "Old hits"]
    table("Three versions of one manual", columns, rows)
    columns = ["Site", "Pages", "Groups", "Groups of unlike file names"]
    table("Groups in single manuals", columns, [_count_groups(site) for site in sites.chosen(*_SINGLE_MANUALS)])


def _compare(judged: JudgedSet) -> list[object]:
    queries = judged.parts(held_out=False)["all"]

    def answers(index: scova.Index) -> list[list[str]]:
        return [[unquote(hit.url.removeprefix(BASE_URL)) for hit in index.search(it.text).hits] for it in queries]

    with scova_index(judged.corpus) as (index, _):
        one = fmean(map(judged.corpus.score, answers(index), queries))
    with work.scratch() as folder:
        judged.corpus.write_site(folder / "site" / "latest")
        for version, shares in _OLDER.items():
            _write_older(folder / "site", version, *shares)
        with scova.Index(folder / "index") as index:
            index.crawl(folder / "site", base_url=BASE_URL)
            found = answers(index)
    pages = [[path.partition("/")[2] for path in ranking] for ranking in found]
    three = fmean(map(judged.corpus.score, pages, queries))
    twice = sum(len(set(ranking)) < len(ranking) for ranking in pages)
    old = fmean(not path.startswith("latest/") for ranking in found for path in ranking)
    verdict = "met" if three >= one - _MAX_LOSS and not twice else "MISSED"
    return [judged.name, f"{one:.3f}", f"{three:.3f}", verdict, f"{twice} of {len(queries)}", f"{old:.1%}"]


def _write_older(site: Path, version: str, edited_share: float, missing_share: float) -> None:
    shutil.copytree(site / "latest", site / version)
    chance = random.Random(version)
    for page in sorted((site / version).rglob("*.html")):
        if (lot := chance.random()) < missing_share:
            page.unlink()
        elif lot < 1 - _UNCHANGED_PAGES:
            page.write_text(_edited(page.read_text("utf-8"), chance, edited_share), "utf-8")


def _edited(html: str, chance: random.Random, share: float) -> str:
    words = _PLAIN_WORD.findall(html)

    def edit(paragraph: re.Match[str]) -> str:
        if (lot := chance.random()) >= share:
            return paragraph[0]
        if lot < share / 2:
            return ""
        return _PLAIN_WORD.sub(lambda word: chance.choice(words) if chance.random() < 0.3 else word[0], paragraph[0])

    return _PARAGRAPH.sub(edit, html)


def _count_groups(site: sites.Site) -> list[object]:
    """These manuals have one version, so a true group is a page and its source, whose file names begin alike."""
    with work.scratch() as folder, scova.Index(folder) as index:
        index.crawl(site.folder, base_url=BASE_URL)
        snapshot = index.snapshot()
        urls = [url for segment in snapshot.segments for url in segment.facts.url.tolist()]
        groups = snapshot.cached(copy_groups)
    members = {tuple(groups.members(page)) for page in np.flatnonzero(groups.number)} if groups else set()
    unlike = [it for it in members if len({urls[page].rpartition("/")[2].partition(".")[0] for page in it}) > 1]
    return [site.name, len(urls), len(members), len(unlike)]
