"""How does each program index a folder, with its default settings?"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from bench.harness import work
from bench.harness.measure import Measured, measure
from bench.inputs.sites import Site

PEERS = ("Pagefind", "Xapian")
DRIVERS = Path(__file__).parent.with_name("drivers")


def index_folder(program: str, site: Site) -> Path:
    return work.folder(program.lower()) / site.name


def build_index(program: str, site: Site, repeat: int | None = None) -> Measured:
    """Index the site afresh into `index_folder`, where the result stays for the query benchmark."""
    index = index_folder(program, site)
    command: list[str | Path]
    if program == "Pagefind":
        command = [_pagefind(), "--site", site.folder, "--output-path", index, "--silent"]
    elif program == "Xapian":
        command = [work.program("omindex", "xapian-omega"), "--db", index, "--url", "/", site.folder]
    else:
        command = [work.SCOVA, "crawl", "--index", index, site.folder]
    return measure(command, fresh=[index], repeat=repeat)


def build_tantivy_index(index: Path, documents: Iterable[dict[str, str]], stemmer: str = "english") -> None:
    """Index documents that have an id, a title and a text into an empty folder."""
    measure([*_tantivy(index, stemmer), "--build"], stdin="\n".join(map(json.dumps, documents)), repeat=1)


def tantivy_index(site: Site) -> Path:
    """Of the site's main text. It is built on first use."""
    index = index_folder("tantivy", site)
    if not index.exists():
        with work.scratch() as scratch:
            (scratch / "index").mkdir()
            build_tantivy_index(scratch / "index", map(site.document, site.pages()))
            (scratch / "index").rename(index)
    return index


def tantivy_passes(
    index: Path, texts: Sequence[str], passes: int, stemmer: str = "english", *, snippets: bool, keywords: bool = False
) -> list[list[dict[str, Any]]]:
    """For each pass over the queries, the hits and the seconds of each."""
    command = [*_tantivy(index, stemmer), f"--passes={passes}", *(["--snippets"] if snippets else [])]
    command += ["--keywords"] if keywords else []
    return json.loads(measure(command, stdin=json.dumps(texts), repeat=1).stdout)


def _tantivy(index: Path, stemmer: str) -> list[str | Path]:
    return [work.python_peer("tantivy==0.27.0"), DRIVERS / "tantivy_search.py", index, stemmer]


def _pagefind() -> Path:
    """The binary itself, so that its Python launcher is not counted against it."""
    environment = work.python_peer("pagefind[extended]==1.5.2").parent.parent
    return next(environment.glob("lib/*/site-packages/pagefind_bin*/pagefind_extended"))
