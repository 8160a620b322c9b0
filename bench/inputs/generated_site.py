"""What does a university's web look like, at any size? A seeded site, made page by page as it is asked for.

Its hosts are 127.0.1.1 and up, all on one port. Each has one of four layouts and one of four languages, and a tree of
pages of about 10 KB and 700 words, as dense as the PostgreSQL manual, the densest of our real sites.
Words follow Zipf's law over 400,000 for each language, and each page adds a few of its own.

With fewer than five sections a page is shorter, and has fewer links and less markup in proportion.

Usage: python -m bench.generated_site PORT PAGES HOSTS SECTIONS. `GET /edit?N` changes the pages that `edited(N)` names.
"""

import asyncio
import itertools
import random
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

from bench.harness.servers import free_port, listening

LANGUAGES = ("en", "en", "en", "en", "it", "en", "zh", "en", "ja", "en", "it")
_VOCABULARY = 400_000
_POOL_WORDS = 4_000_000
_CHILDREN = 12
_SECTIONS = 5
_COMMON = {
    "en": "the of and to in is for that with on as are by this be from at or it an was which not have",
    "it": "di e il la che in per un del non una con le si della da al sono gli nel come più",
    "zh": "的 是 在 和 了 有 我们 学生 研究 大学 可以 这个",
    "ja": "の に は を た が で て と し です ます 研究 大学",
}
_ASSETS = tuple(
    f'<link rel="stylesheet" href="/assets/styles/{name}.css?v=12" media="all">'
    f'<script src="/assets/scripts/{name}.min.js?v=12" defer></script>'
    for name in [
        f"{part}-{variant}" for part in ("grid", "theme", "menu", "forms", "tables", "fonts") for variant in "abc"
    ]
)
_LAYOUTS = (
    "<header><nav><ul>{menu}</ul></nav></header><main><h1>{title}</h1>{body}<ul>{children}</ul></main>"
    "<aside><ul>{related}</ul></aside><footer><p>{footer}</p></footer>",
    '<div id="top"><ul>{menu}</ul></div><div class="wrap"><div class="left"><ul>{related}</ul></div>'
    '<div class="text"><h1>{title}</h1>{body}<ol>{children}</ol></div></div><div class="end">{footer}</div>',
    "<table><tr><td><ul>{menu}</ul></td><td><h1>{title}</h1>{body}<ul>{children}</ul></td>"
    "<td><ul>{related}</ul></td></tr></table><address>{footer}</address>",
    '<nav class="bar"><ul>{menu}</ul></nav><article><header><h1>{title}</h1></header>{body}<ul>{children}</ul>'
    '</article><section class="related"><ul>{related}</ul></section><footer>{footer}</footer>',
)


@cache
def word_pool(language: str) -> list[str]:
    """Running text, from which every sentence is a slice."""
    chance = random.Random(language)
    if language in ("zh", "ja"):
        letters = [chr(0x4E00 + 5 * number) for number in range(3500)]
        letters += [chr(point) for point in range(0x3042, 0x3090)] * 40 * (language == "ja")
    else:
        letters = [a + b + c for a in "bcdfglmnprstv" for b in "aeiou" for c in ("", "", "n", "r", "s")]
    lengths = [2 + (rank > 3000) + (rank % 3 == 0) for rank in range(_VOCABULARY)]
    drawn = iter(chance.choices(letters, k=sum(lengths)))
    words = _COMMON[language].split() + ["".join(itertools.islice(drawn, length)) for length in lengths]
    weights = 1 / (np.arange(len(words)) + 2.7) ** 1.1
    ranks = np.random.default_rng(chance.getrandbits(32)).choice(len(words), _POOL_WORDS, p=weights / weights.sum())
    return [words[rank] for rank in ranks.tolist()]


class GeneratedSite:
    def __init__(self, port: int, pages: int, hosts: int, sections: int = _SECTIONS) -> None:
        self.port, self.hosts, self.pages_per_host, self.sections = port, hosts, pages // hosts, sections
        self.pid: int | None = None  # of its server
        self._assets = "".join(_ASSETS[: self._scaled(len(_ASSETS))])
        self.editions: dict[str, int] = {}

    def url(self, host: int, page: int) -> str:
        return f"http://127.0.1.{host + 1}:{self.port}{_path(page)}"

    def _scaled(self, count: int) -> int:
        return count * self.sections // _SECTIONS

    def edited(self, edition: int, count: int = 100) -> list[str]:
        chosen = random.Random(edition).sample(range(self.hosts * self.pages_per_host), count)
        return [self.url(*divmod(number, self.pages_per_host)) for number in chosen]

    def html(self, host: int, page: int) -> str:
        language = LANGUAGES[host % len(LANGUAGES)]
        pool, gap = word_pool(language), "" if language in ("zh", "ja") else " "
        chance = random.Random((self.editions.get(self.url(host, page), 0) << 40) + (host << 28) + page)

        def words(count: int, seed: int | None = None) -> str:
            start = int(chance.random() * 2**40 if seed is None else seed * 2654435761) % (_POOL_WORDS - count)
            return gap.join(pool[start : start + count])

        def title(target: int) -> str:
            return words(4, (host << 28) + target)

        def link(target: int) -> str:
            return f'<a href="{_path(target)}">{title(target)}</a>'

        def items(targets: range | list[int]) -> str:
            return "".join(
                [
                    f'<li class="menu-item menu-item-type-page">{link(it)}</li>'
                    for it in targets
                    if it < self.pages_per_host
                ]
            )

        def anywhere() -> int:
            return int(chance.random() * self.pages_per_host)

        body = [
            f'<section id="s{number}" class="section level-2"><h2 class="section-title">{words(4)}</h2>'
            f'<div class="row"><div class="column column-wide rich-text"><p>{words(30)}. {words(15)} '
            f"{link(anywhere())}, {words(15)}.</p><p>{words(25)} <em>{words(2)}</em> {words(20)} "
            f'<code class="literal">k{chance.getrandbits(24):x}</code>.</p></div></div></section>'
            for number in range(self.sections)
        ]
        body.append(f'<table class="facts"><tr><th>{words(1)}</th><td>{words(3)}</td></tr></table>')
        body.append(f'<img src="/{page}.png"{" alt=x" * bool(page % 50)}>')
        if host == page == 0:
            body += [f'<p><a href="{self.url(other, 0)}">{words(2)}</a></p>' for other in range(self.hosts)]
        layout = _LAYOUTS[host % len(_LAYOUTS)].format(
            title=title(page),
            body="".join(body),
            menu=items(range(self._scaled(_CHILDREN))),
            children=items(range(page * _CHILDREN + 1, page * _CHILDREN + _CHILDREN + 1)),
            related=items([anywhere() for _ in range(self._scaled(6))]),
            footer=words(20, host),
        )
        head = f'<meta charset="utf-8"><title>{title(page)} | {words(2, host)}</title>{self._assets}'
        return f'<!doctype html><html lang="{language}"><head>{head}</head><body>{layout}</body></html>'


def _path(page: int) -> str:
    return f"/d{page // 1000}/{page}.html" if page else "/"


class _Connection(asyncio.Protocol):
    def __init__(self, site: GeneratedSite) -> None:
        self._site, self._received = site, b""

    def connection_made(self, transport) -> None:
        self._transport = transport
        self._host = int(transport.get_extra_info("sockname")[0].rpartition(".")[2]) - 1

    def data_received(self, data: bytes) -> None:
        *requests, self._received = (self._received + data).split(b"\r\n\r\n")
        for request in requests:
            status, body = self._answer(request.split(b" ", 2)[1].decode())
            head = f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
            self._transport.write(head.encode() + body)

    def _answer(self, path: str) -> tuple[str, bytes]:
        if path.startswith("/edit?"):
            self._site.editions |= dict.fromkeys(self._site.edited(int(path[6:])), int(path[6:]))
            return "200 OK", b""
        number = path.rpartition("/")[2].removesuffix(".html") or "0"
        if not number.isdecimal() or _path(int(number)) != path or int(number) >= self._site.pages_per_host:
            return "404 Not Found", b""
        return "200 OK", self._site.html(self._host, int(number)).encode()


@contextmanager
def served(pages: int, hosts: int, sections: int = _SECTIONS) -> Iterator[GeneratedSite]:
    port = free_port()
    numbers = port, pages, hosts, sections
    with listening([sys.executable, "-m", "bench.inputs.generated_site", *map(str, numbers)], port) as server:
        site = GeneratedSite(*numbers)
        site.pid = server.pid
        urllib.request.urlopen(site.url(0, 0)).close()  # It answers once its text is made.
        yield site


async def _serve(site: GeneratedSite) -> None:
    # 127.0.0.1 comes last: it tells the caller that all are up.
    for address in [*(f"127.0.1.{host + 1}" for host in range(site.hosts)), "127.0.0.1"]:
        await asyncio.get_running_loop().create_server(lambda: _Connection(site), address, site.port)
    for language in LANGUAGES:
        word_pool(language)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(_serve(GeneratedSite(*map(int, sys.argv[1:]))))
