"""How long does each command, Python call and endpoint take, on inputs of every size and shape?"""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import quote, urlencode

import turbohtml

import scova
from bench.harness import work
from bench.harness.measure import measure
from bench.harness.report import duration, mebibytes, table
from bench.harness.servers import free_port, listening, nginx
from bench.inputs.shapes import Shape, shapes

_FILES = "ftp://files.example.org/"
_SELECTORS = ("h2", "a[href$='.html']", "table td > a:first-child", "div:has(> h2) p")
_DEEP_PAGE = 100
_REPEATS = 5
_CONSOLE_PAGES = (
    "",
    "sources",
    "log",
    "log.csv",
    "links",
    "queries",
    "queries.csv",
    "words",
    "synonyms",
    "pins",
    "workbench",
    "appearance",
)
_FIXED_PAGES = ("/", "/help", "/widget.js", "/theme.css", "/opensearch.xml", "/api/openapi.json", "/health", "/metrics")

Figures = Iterator[tuple[str, str]]


def run() -> None:
    inputs = shapes()
    surfaces = {
        "The input, and the plain cost": _plain,
        "Commands": _commands,
        "Python, warm": _calls,
        "HTTP, warm": _endpoints,
    }
    columns: dict[str, list[dict[str, str]]] = {title: [] for title in surfaces}
    for shape in inputs:
        with work.scratch() as scratch:
            for title, figures in surfaces.items():
                columns[title].append(dict(figures(shape, scratch / "index")))
    for title, found in columns.items():
        table(title, ["", *(shape.name for shape in inputs)], ([row, *(it[row] for it in found)] for row in found[0]))


def _plain(shape: Shape, index: Path) -> Figures:
    bodies = [page.read_bytes() for page in shape.pages]
    yield "Pages", f"{len(bodies):,}"
    yield "HTML", f"{sum(map(len, bodies)) / 2**20:,.1f} MiB"
    started = time.perf_counter()
    for body in bodies:
        turbohtml.parse(body)
    yield "Parse it, on one core", duration(time.perf_counter() - started)
    if work.wanted("Xapian"):
        omindex = [work.program("omindex", "xapian-omega"), "--db", index, "--url", "/", shape.folder]
        yield "`omindex`", duration(measure(omindex, fresh=[index]).seconds)


def _commands(shape: Shape, index: Path) -> Figures:
    def timed(*arguments: str | Path, on: Path = index, **options: Any) -> str:
        return duration(measure([work.SCOVA, *arguments, "--index", on], **options).seconds)

    crawled = measure([work.SCOVA, "crawl", shape.folder, "--index", index], fresh=[index])
    yield "`crawl` a folder", duration(crawled.seconds)
    yield "Its memory", mebibytes(crawled.peak_bytes)
    yield "The same again", timed("crawl")
    with nginx(shape.folder) as server, work.scratch() as scratch:
        start, other = server.url + "contents.html", scratch / "index"
        yield "`crawl` over HTTP", timed("crawl", start, on=other, fresh=[other])
        yield "The same again, over HTTP", timed("crawl", on=other)
        yield "`crawl --only` a page", timed("crawl", "--only", start, on=other)
        yield "`log`", timed("log", on=other)
        yield "`remove` a page", timed("remove", server.url + _path(shape), on=other, repeat=1)
        yield "`remove` a source", timed("remove", start, on=other, repeat=1)
        yield "`check` over HTTP", timed("check", start, exit_codes=(0, 1))
    yield "`check` a folder", timed("check", shape.folder, exit_codes=(0, 1))
    yield "`reindex`", timed("reindex")
    yield "`crawl` a listing", timed("crawl", shape.listing, "--base-url", _FILES, repeat=1)
    word, page = shape.words[0], _middle_page(shape)
    yield "`search`", timed("search", word)
    yield "`search`, misspelt", timed("search", _misspelt(word))
    yield "`search --batch` of 1,000", timed("search", "--batch", stdin="\n".join((shape.pairs * 100)[:1000]))
    yield "`complete`", timed("complete", word[:2])
    yield "`select --count`", timed("select", "--count", _SELECTORS[1])
    yield "`select --csv h2`", timed("select", "--csv", "h2")
    yield "`scheme`", timed("scheme", "-e", _program(word))
    yield "`extract` a file", timed("extract", page)
    yield "`extract` a URL", timed("extract", page.as_uri())
    yield "`status`", timed("status")
    yield "`status --verify`", timed("status", "--verify")
    yield "`queries`", timed("queries")
    yield "`words add`", timed("words", "add", "印度尼西亚")
    yield "`words split`", timed("words", "split", "印度尼西亚社会事务部")
    yield "`synonyms add`", timed("synonyms", "add", "car", "automobile")
    yield "`pins add`", timed("pins", "add", "welcome", page.as_uri())


def _calls(shape: Shape, folder: Path) -> Figures:
    page, deep = _middle_page(shape), _deep_page(shape, folder)
    with scova.Index(folder) as index:
        yield "`search`, a word", _median(index.search, shape.words)
        yield "Two words", _median(index.search, shape.pairs)
        yield "A phrase", _median(index.search, [f'"{word} {shape.common_word}"' for word in shape.words])
        yield "A substring", _median(index.search, [f"*{word[-3:]}*" for word in shape.words])
        yield "Misspelt", _median(index.search, map(_misspelt, shape.words))
        yield "In an element", _median(index.search, [f"p:{word}" for word in shape.words])
        yield "With facets", _median(lambda word: index.search(word, facets=True), shape.words)
        yield "The commonest word", _median(index.search, [shape.common_word] * _REPEATS)
        yield (
            "Its last page, up to the 100th",
            _median(lambda it: index.search(it, page=deep), [shape.common_word] * _REPEATS),
        )
        yield "`complete`", _median(index.complete, [word[:2] for word in shape.words])
        yield "`select`", _median(index.select, _SELECTORS)
        yield "`scheme`", _median(index.scheme, map(_program, shape.words))
        yield "`page`", _median(index.page, [page.as_uri()])
        yield "`extract`", _median(lambda url: index.extract(url).text, [page.as_uri()])
        yield "`scova.extract`", _median(lambda html: scova.extract(html).text, [page.read_bytes()])
        yield "`status`, `log`", _median(lambda _: (index.status(), list(index.log())), range(_REPEATS))
        yield "`words.split`", _median(index.words.split, shape.pairs)


def _endpoints(shape: Shape, index: Path) -> Figures:
    port, started = free_port(), time.perf_counter()
    with listening([work.SCOVA, "serve", "--index", index, "--port", str(port)], port):
        visitor = _Visitor(port)
        visitor.ask(f"/?q={quote(shape.words[0])}")
        yield "From `serve` to its first hits", duration(time.perf_counter() - started)

        def get(path: str, values: Iterable[str] = ("",) * _REPEATS) -> str:
            return _median(visitor.ask, [path + quote(value) for value in values])

        yield "`/?q=`", get("/?q=", shape.pairs)
        yield "`/?q=`, that last page", get(f"/?page={_deep_page(shape, index)}&q=", [shape.common_word] * _REPEATS)
        yield "`/api/search`", get("/api/search?q=", shape.pairs)
        yield "`/api/complete`", get("/api/complete?q=", [word[:2] for word in shape.words])
        yield "`/opensearch/suggestions`", get("/opensearch/suggestions?q=", [word[:2] for word in shape.words])
        yield "`/browse`", get("/browse?url=", [_FILES] * _REPEATS)
        yield "`/api/browse`", get("/api/browse?url=", [_FILES] * _REPEATS)
        source = next(it.id for it in scova.Index(index).status().sources if it.kind == "folder")
        yield "`/open/`", get(f"/open/{source}/{_path(shape)}")
        visitor.sign_in((index / "console-secret").read_text().strip())
        yield "`/api/select`", _median(lambda it: visitor.ask("/api/select", json.dumps({"selector": it})), _SELECTORS)
        programs = [json.dumps({"program": _program(word)}) for word in shape.words]
        yield "`/api/scheme`", _median(lambda body: visitor.ask("/api/scheme", body), programs)
        yield "`/console/inspector`", get("/console/inspector?page=", [_middle_page(shape).as_uri()])
        for name, paths in (("console", [f"/console/{it}" for it in _CONSOLE_PAGES]), ("other", _FIXED_PAGES)):
            yield f"The slowest {name} page", duration(max(_warm_seconds(visitor.ask, paths)))


class _Visitor:
    """One kept-alive connection. Any answer but a success ends the run, so that no refusal is timed."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port)
        self._headers: dict[str, str] = {}

    def ask(self, path: str, body: str | None = None, media_type: str = "application/json") -> str:
        """Gives the cookie that the answer sets."""
        headers = self._headers | ({"Content-Type": media_type} if body else {})
        self._connection.request("POST" if body else "GET", path, body, headers)
        with self._connection.getresponse() as response:
            text = response.read()
        if response.status != (303 if path == "/console/login" else 200):
            raise SystemExit(f"{path} was answered with {response.status}: {text[:300]!r}")
        return response.getheader("Set-Cookie", "").partition(";")[0]

    def sign_in(self, secret: str) -> None:
        cookie = self.ask("/console/login", urlencode({"secret": secret}), "application/x-www-form-urlencoded")
        self._headers = {"Cookie": cookie, "Authorization": f"Bearer {secret}"}


def _median(call: Callable[[Any], object], arguments: Iterable[Any]) -> str:
    return duration(median(_warm_seconds(call, list(arguments))))


def _warm_seconds(call: Callable[[Any], object], arguments: Iterable[Any]) -> Iterator[float]:
    for argument in arguments:
        call(argument)
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        yield time.perf_counter() - started


def _middle_page(shape: Shape) -> Path:
    return sorted(shape.pages, key=lambda page: page.stat().st_size)[len(shape.pages) // 2]


def _deep_page(shape: Shape, index: Path) -> int:
    return min(max(scova.Index(index).search(shape.common_word).total // 10, 1), _DEEP_PAGE)


def _path(shape: Shape) -> str:
    return quote(_middle_page(shape).relative_to(shape.folder).as_posix())


def _misspelt(word: str) -> str:
    return word[:-1] + "q" + word[-1]


def _program(word: str) -> str:
    return f'(sdb:iterate (sdb:search "p" "{word}") (lambda (hit) (display (sdb:url-str hit))) 10)'
