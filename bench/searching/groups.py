"""What does a signed-in query cost beside an anonymous one, with 1,000 people in 200 groups over 100,000 pages?

Half of the pages are public. The rest are either 200 sources with a group each, or one source of documents that follows
its files' permissions. Those are put straight into its catalog, as a crawl of a share would, so no server is needed.
"""

import http.client
import random
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean, median
from urllib.parse import urlencode

import psutil

import scova
from bench.harness import work
from bench.harness.report import duration, mebibytes, table
from bench.harness.servers import free_port, listening
from bench.inputs.generated_site import word_pool
from scova.search.engine import search
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.permissions import PermissionsWriter
from scova.store.manifest import source_folder, source_id

PAGES, GROUPS, PEOPLE = 100_000, 200, 1000
_TARGET = 1.3
_POPULAR_QUERIES = 50
_SHARE = "https://files.test/"

# Answers a query for a person's name and groups, or for a visitor if there is no name.
Ask = Callable[[str, str, list[str]], object]


def run() -> None:
    with work.scratch() as scratch:
        indexes = build(work.OPTIONS.keep or scratch)
        rows, memory = [], []
        for name, folder in indexes.items():
            with served(folder) as (connection, server):
                rows += compare(f"{name}, `/api/search`", partial(_get, connection, "/api/search"))
                rows += compare(f"{name}, result page", partial(_get, connection, "/"))
                memory.append([name, *map(mebibytes, _memory_by_people(connection, server))])
            with scova.Index(folder) as index:
                rows += compare(f"{name}, engine alone", partial(_search, index))
    columns = ["Case", "Queries", "Anonymous", "A person's first", "Medians", "Means", f"Target {_TARGET}x"]
    table("Signed-in queries", columns, rows)
    table("The server's memory, by the people so far", ["Case", "5,000", "6,000", "7,000"], memory)


def compare(case: str, ask: Ask) -> Iterator[list[object]]:
    """Nobody asks twice, and visitors ask the same queries. Who goes first alternates, since that one pays for both."""
    chance = random.Random(case)
    query = partial(_query, chance)
    popular = [query() for _ in range(_POPULAR_QUERIES)]
    for text in popular:
        ask(text, "", [])
        ask(text, "everybody", [f"g{it}" for it in range(GROUPS)])
    for kind, next_query in (("popular", partial(chance.choice, popular)), ("new", query)):
        anonymous, signed_in = list[float](), list[float]()
        for number in range(PEOPLE):
            turns, text = [(anonymous, ("", [])), (signed_in, _person(chance))], next_query()
            for seconds, who in turns[:: 1 if number % 2 else -1]:
                began = time.perf_counter()
                ask(text, *who)
                seconds.append(time.perf_counter() - began)
        medians, means = (average(signed_in) / average(anonymous) for average in (median, fmean))
        times = duration(median(anonymous)), duration(median(signed_in))
        yield [case, kind, *times, f"{medians:.2f}x", f"{means:.2f}x", "met" if medians <= _TARGET else "MISSED"]


def _memory_by_people(connection: http.client.HTTPConnection, server: psutil.Process) -> Iterator[int]:
    """After each further thousand. They ask the same few queries, since new words fill caches of their own."""
    chance = random.Random(0)
    queries = [_query(chance) for _ in range(_POPULAR_QUERIES)]
    for _ in range(3):
        for _ in range(PEOPLE):
            _get(connection, "/api/search", chance.choice(queries), *_person(chance))
        yield _resident_bytes(server)


def _query(chance: random.Random) -> str:
    start = chance.randrange(len(pool := word_pool("en")) - 20)
    words = [word for word in pool[start : start + 20] if len(word) > 4]
    return " ".join(words[: chance.choice((1, 1, 1, 2, 2, 2, 2, 3, 3, 5))])


def _person(chance: random.Random) -> tuple[str, list[str]]:
    return f"p{chance.randrange(PEOPLE)}", [f"g{it}" for it in chance.sample(range(GROUPS), chance.randint(1, 9))]


@contextmanager
def served(folder: Path) -> Iterator[tuple[http.client.HTTPConnection, psutil.Process]]:
    port = free_port()
    proxy = ["--user-header", "X-User", "--groups-header", "X-Groups", "--sign-in-proxy", "127.0.0.1"]
    with listening([work.SCOVA, "serve", "--index", folder, "--port", str(port), *proxy], port) as process:
        yield http.client.HTTPConnection("127.0.0.1", port), psutil.Process(process.pid)


def _get(connection: http.client.HTTPConnection, path: str, text: str, name: str, groups: list[str]) -> None:
    headers = {"X-User": name, "X-Groups": ",".join(groups)} if name else {}
    connection.request("GET", f"{path}?{urlencode({'q': text})}", headers=headers)
    answer = connection.getresponse()
    body = answer.read()
    assert answer.status == 200, body


def _search(index: scova.Index, text: str, name: str, groups: list[str]) -> None:
    snapshot = index.snapshot()
    search(snapshot.for_groups([*groups, "*", f"user:{name}"]) if name else snapshot.public(), text)


def _resident_bytes(server: psutil.Process) -> int:
    """Without the index's mapped files."""
    memories = (it.memory_info() for it in (server, *server.children(recursive=True)))
    return sum(memory.rss - memory.shared for memory in memories)


def build(folder: Path) -> dict[str, Path]:
    """Two indexes with the same public half."""
    by_source, by_file, files = folder / "groups-by-source", folder / "groups-by-file", folder / "groups-files"
    if not (by_file / "done").exists():
        for old in (by_source, by_file, files):
            shutil.rmtree(old, ignore_errors=True)
        with scova.Index(by_source) as index:
            index.crawl(_write(files / "www", PAGES // 2, "html"), base_url="https://www.test/")
            shutil.copytree(by_source, by_file)
            sources = [_write(files / f"g{it}", PAGES // 2 // GROUPS, "html") for it in range(GROUPS)]
            for source in sources:
                index.save(source, base_url=f"https://intranet.test/{source.name}/", groups=source.name)
            index.crawl(*sources)
        with scova.Index(by_file) as index:
            _add_share(index, _write(files / "share", PAGES // 2, "txt"))
        shutil.rmtree(files)
        (by_file / "done").touch()
    return {"200 sources": by_source, "Permissions": by_file}


def _write(folder: Path, count: int, ending: str) -> Path:
    """Pages of about 80 words, 50 to a folder, in 20 top folders."""
    chance, pool = random.Random(folder.name), word_pool("en")
    for number in range(count):
        start, path = chance.randrange(len(pool) - 200), folder / f"part{number // 50 % 20}" / f"f{number // 50}"
        title, text = " ".join(pool[start : start + 4]), " ".join(pool[start : start + chance.randrange(40, 120)])
        html = f'<html lang="en"><title>{title}</title><h1>{title}</h1><p>{text}.</p>'
        path.mkdir(parents=True, exist_ok=True)
        (path / f"{title[:24].replace(' ', '-')}-{number}.{ending}").write_text(html if ending == "html" else text)
    return folder


def _add_share(index: scova.Index, folder: Path) -> None:
    """Each folder allows one to three groups, and a fifth deny one. One file in 20 is one person's alone."""
    chance, sid = random.Random(0), "S-1-5-21-7-8-9-{}".format
    mapping = [f"{sid(it)}=g{it}" for it in range(GROUPS)] + [f"{sid(GROUPS + it)}=user:p{it}" for it in range(PEOPLE)]
    index.crawl(folder, base_url=_SHARE, permissions=mapping)

    def files() -> Iterator[tuple[str, frozenset[str]]]:
        for own in sorted(folder.glob("*/*")):
            denied, *allowed = chance.sample(range(GROUPS), chance.randint(2, 4))
            rule = " ".join([f"-{sid(denied)}"] * (chance.random() < 0.2) + [f"+{sid(it)}" for it in allowed])
            for path in sorted(own.iterdir()):
                personal = [f"+{sid(GROUPS + chance.randrange(PEOPLE))}"] * (chance.random() < 0.05)
                yield _SHARE + path.relative_to(folder).as_posix(), frozenset(personal or [rule])

    with Catalog(source_folder(index.folder, source_id(str(folder))), write=True) as catalog:
        PermissionsWriter(catalog).add(files())
        catalog.commit()
    index.crawl(folder)
