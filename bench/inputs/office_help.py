"""Which judged queries does LibreOffice's help give, in any language that Debian packages it in?

A query is an entry of the help's keyword index, as its translators wrote it, and its answers are the pages that the
entry leads to. The documents are the pages' visible main text, without the hidden keywords that repeat the queries.
Parts of a help are still English, so an entry counts only if it and one of its pages are translated.
"""

import html
import json
import random
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import turbohtml

from bench.harness import work

MAX_QUERIES = 2000
# A page is translated if this share of its letters is in words that its English original lacks.
_TRANSLATED_SHARE = 0.3
_ENTRY = re.compile(r'\{url:"[^/]+/([^"?#]+)[^"]*", app:"\w*", text:"(.*)"\}')
_WORD = re.compile(r"[^\W\d]+")


@cache
def judged_help(language: str) -> dict[str, Any]:
    """Its `documents` (id, title, text), and `queries`, each a text with the ids of its answers. Made once."""
    file = work.folder("office-help") / f"{language}.json"
    if not file.exists():
        documents = _documents(language)
        queries = [] if language == "en-US" else _queries(language, documents)
        file.write_text(json.dumps({"documents": documents, "queries": queries}))
    return json.loads(file.read_text())


def _folder(language: str) -> Path:
    return work.debian_package(f"libreoffice-help-{language.lower()}") / "usr/share/libreoffice/help" / language


def _documents(language: str) -> list[dict[str, str]]:
    documents, folder = [], _folder(language)
    for page in sorted(folder.glob("text/**/*.html")):
        tree = turbohtml.parse(page.read_bytes())
        for unseen in tree.select("script, style, footer"):
            unseen.decompose()
        title, text = tree.select_one("title").text, " ".join(tree.select_one("#DisplayArea").text.split())
        documents.append({"id": page.relative_to(folder).as_posix(), "title": title, "text": text})
    return documents


def _entries(language: str) -> dict[str, set[str]]:
    entries = defaultdict(set)
    for page, text in _ENTRY.findall((_folder(language) / "bookmarks.js").read_text("utf-8")):
        entries[" ".join(html.unescape(text).replace(" -- ", " ").split())].add(page)
    return entries


def _queries(language: str, documents: list[dict[str, str]]) -> list[tuple[str, list[str]]]:
    originals = {row["id"]: set(_WORD.findall(row["text"])) for row in judged_help("en-US")["documents"]}
    translated = {row["id"] for row in documents if _is_translated(row["text"], originals.get(row["id"], set()))}
    english, present = _entries("en-US"), {row["id"] for row in documents}
    queries = [
        (text, sorted(pages & present))
        for text, pages in sorted(_entries(language).items())
        # A quote or a backslash would be syntax to Scova, and nothing to the peers.
        if text not in english and pages & translated and _WORD.search(text) and not re.search(r'["\\]', text)
    ]
    return random.Random(0).sample(queries, min(len(queries), MAX_QUERIES))


def _is_translated(text: str, english: set[str]) -> bool:
    words = _WORD.findall(text)
    return sum(len(word) for word in words if word not in english) > _TRANSLATED_SHARE * sum(map(len, words))
