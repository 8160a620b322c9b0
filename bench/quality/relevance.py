"""Does the default search put the right page first, on judged queries, beside BM25, tantivy, Xapian and Lucene?"""

import json
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from fnmatch import fnmatchcase
from pathlib import Path
from statistics import fmean
from urllib.parse import quote, unquote

import scova
from bench.harness import baselines, work
from bench.harness.measure import measure
from bench.harness.report import table
from bench.inputs.judged_sets import (
    SETS,
    Corpus,
    Judged,
    JudgedSet,
    Manual,
    OfficeHelp,
    OfficeHelpSet,
    OwnWordsSet,
    RewordedSet,
)

BASE_URL = "https://judged.example/"

# A peer that tries several settings is given the best score of each set.
_PEERS = {"BM25": baselines.bm25, "tantivy": baselines.tantivy, "Xapian": baselines.xapian, "Lucene": baselines.lucene}

AnySet = JudgedSet | RewordedSet
# The ranking of each query's text.
Answers = dict[str, list[str]]


def run() -> None:
    chosen = _chosen_sets()
    scores: dict[tuple[str, str], dict[str, float]] = {}
    targets: dict[str, float | None] = {}
    for corpus in dict.fromkeys(judged.corpus for judged in chosen):
        sets = [judged for judged in chosen if judged.corpus == corpus]
        parts = {(it.name, part): queries for it in sets for part, queries in it.parts(work.OPTIONS.held_out).items()}
        texts = list(dict.fromkeys(query.text for queries in parts.values() for query in queries))
        with scova_index(corpus) as (index, ids):
            _require_labelled_documents(parts, set(ids.values()))
            tried = {"Scova": [_answers(index, ids, texts)]}
            targets |= {judged.name: _target(judged, lambda texts: _answers(index, ids, texts)) for judged in sets}
        for peer in _peers(corpus):
            tried[peer] = [dict(zip(texts, rankings, strict=True)) for rankings in _PEERS[peer](corpus, texts)]
        for key, queries in parts.items():
            scores[key] = {name: max(_score(corpus, it, queries) for it in answers) for name, answers in tried.items()}
    _report(chosen, scores, targets)


@contextmanager
def scova_index(corpus: Corpus) -> Iterator[tuple[scova.Index, dict[str, str]]]:
    """The corpus's index, and the document id of each page's path. One in `--keep` is not built again."""
    options = work.OPTIONS
    with nullcontext(options.keep.absolute()) if options.keep else work.scratch() as root:
        folder = (
            root / (f"meaning-{quote(options.model or '', safe='')}" if options.meaning else "default") / corpus.name
        )
        # Written last, so that it marks a finished index.
        ids_file = folder / "ids.json"
        if not ids_file.exists():
            ids_file.write_text(json.dumps(_build(corpus, folder)))
        with scova.Index(folder / "index") as index:
            yield index, json.loads(ids_file.read_text())


def _build(corpus: Corpus, folder: Path) -> dict[str, str]:
    print(f"indexing {corpus.name}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    ids = corpus.write_site(folder / "site")
    with scova.Index(folder / "index") as index:
        index.crawl(folder / "site", base_url=BASE_URL)
    if work.OPTIONS.meaning:
        model = ["--model", work.OPTIONS.model] if work.OPTIONS.model else []
        measure([work.SCOVA, "meaning", "on", "--index", folder / "index", *model], repeat=1)
    return ids


def _chosen_sets() -> list[AnySet]:
    options = work.OPTIONS
    for pattern in options.sets:
        if not any(fnmatchcase(judged.name, pattern) for judged in SETS):
            sys.exit(f"no set is named {pattern}; the sets are {', '.join(judged.name for judged in SETS)}")
    named = [judged for judged in SETS if any(fnmatchcase(judged.name, pattern) for pattern in options.sets or ["*"])]
    return [judged for judged in named if not options.sites or judged.corpus.name in options.sites]


def _require_labelled_documents(parts: dict[tuple[str, str], list[Judged]], present: set[str]) -> None:
    """A newer package may have renamed a page, which would lower every score."""
    for (name, _), queries in parts.items():
        if missing := {document for query in queries for document in query.grades} - present:
            sys.exit(f"{name} has labels for documents that do not exist: {', '.join(sorted(missing))}")


def _peers(corpus: Corpus) -> list[str]:
    english_site = isinstance(corpus, Manual) and corpus.language == "en"
    peers = ["Lucene"] if isinstance(corpus, OfficeHelp) else ["BM25", "tantivy", *["Xapian"] * english_site]
    return list(filter(work.wanted, peers))


def _answers(index: scova.Index, ids: dict[str, str], texts: list[str]) -> Answers:
    return {
        text: [ids.get(unquote(hit.url.removeprefix(BASE_URL)), hit.url) for hit in index.search(text).hits]
        for text in texts
    }


def _score(corpus: Corpus, answers: Answers, queries: list[Judged]) -> float:
    return fmean(corpus.score(answers[query.text], query) for query in queries)


def _target(judged: AnySet, answer: Callable[[list[str]], Answers]) -> float | None:
    if isinstance(judged, RewordedSet):
        clean = judged.unchanged()
        return judged.target(_score(judged.corpus, answer([query.text for query in clean]), clean))
    return judged.targets[work.OPTIONS.meaning] if judged.targets else None


def _report(
    chosen: list[AnySet], scores: dict[tuple[str, str], dict[str, float]], targets: dict[str, float | None]
) -> None:
    programs = ["Scova", *filter(work.wanted, _PEERS)]
    rows = []
    own_words = defaultdict(list)
    for judged in chosen:
        for part, queries in judged.parts(work.OPTIONS.held_out).items():
            found, verdict = scores[judged.name, part], ""
            target = targets[judged.name]
            if isinstance(judged, OfficeHelpSet) and "Lucene" in found:
                target = found["Lucene"] + judged.MARGIN
            if part == "all" and target is not None:
                verdict = f"{target:.3f}: {'met' if round(found['Scova'], 3) >= round(target, 3) else 'MISSED'}"
            cells = [f"{found[program]:.3f}" if program in found else "" for program in programs]
            rows.append([judged.name, part, judged.corpus.measure, len(queries), *cells, verdict])
            if isinstance(judged, OwnWordsSet):
                own_words[part].append(found)
    for part, sets in own_words.items():
        cells = [f"{fmean(it[name] for it in sets):.3f}" if all(name in it for it in sets) else "" for name in programs]
        rows.append([f"Mean of {len(sets)} from bench/own_words", part, Manual.measure, "", *cells, ""])
    title = "Relevance with `scova meaning on`" if work.OPTIONS.meaning else "Relevance with the default install"
    table(title, ["Set", "Part", "Measure", "Queries", *programs, "Scova's target"], rows)
