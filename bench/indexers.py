"""How does each program index a folder, with its default settings?"""

from pathlib import Path

from bench import work
from bench.measure import Measured, measure
from bench.sites import Site

PEERS = ("Pagefind", "Xapian")
DRIVERS = Path(__file__).with_name("drivers")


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


def _pagefind() -> Path:
    """The binary itself, so that its Python launcher is not counted against it."""
    environment = work.python_peer("pagefind[extended]==1.5.2").parent.parent
    return next(environment.glob("lib/*/site-packages/pagefind_bin*/pagefind_extended"))
