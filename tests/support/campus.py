"""How does a test get several hosts that link to, list and copy each other's pages?"""

import random
from contextlib import ExitStack

from support.http import Reply, Server

TEAS = ["green", "black", "white", "oolong", "jasmine", "sencha", "matcha", "assam", "rooibos", "puerh"]
QUERIES = ["tea", "green", "oolong jasmine", '"of tea"', "menu", "in:all menu", "lot 7", "assam -white", "harvest"]


class Campus(ExitStack):
    """Its pages have no validators, so only their bodies tell that they are the same."""

    def __init__(self, hosts, pages_each, words=40):
        super().__init__()
        self.servers = [self.enter_context(Server(host=host)) for host in hosts]
        self.settings = {"hosts": [server.origin.removeprefix("http://") for server in self.servers]}
        self.url, self._words, chance = self.servers[0].url(), words, random.Random(1)
        for host, server in enumerate(self.servers):
            for page in range(pages_each):
                self.write(host, page, self.text(host, page) + self._links(chance, pages_each))
            posts = "".join(
                f'<article><h2><a href="/{page}.html">Lot {page}</a></h2><p>{self.text(host, page)}</p></article>'
                for page in range(0, pages_each, 7)
            )
            self._put(server, "/news.html", "News", posts)
            own = "".join(f'<a href="/{page}.html">{page}</a> ' for page in range(pages_each))
            others = "".join(f'<a href="{it.url()}">campus</a> ' for it in self.servers)
            self._put(server, "/", f"Home {host}", f"<p>{own}{others}<a href=copy.html>c</a> <a href=draft.html>d</a>")
            server.page("/copy.html", "<title>Rules</title><p>The same rules of the harvest hold on every host.")
            server.page("/draft.html", '<meta name="robots" content="noindex"><p>An unpublished harvest.')

    def text(self, host, page):
        words = " ".join(random.Random(f"{host} {page}").choices(TEAS, k=self._words + page % 9))
        return f"Lot {page} of tea from garden {host} is {words}."

    def write(self, host, page, text):
        self._put(self.servers[host], f"/{page}.html", f"Lot {page} of garden {host}", f"<p>{text}</p>")

    def _links(self, chance, pages_each):
        targets = [chance.choice(self.servers).url(f"/{chance.randrange(pages_each)}.html") for _ in range(3)]
        return "".join(f' <a href="{url}">{chance.choice(TEAS)}</a>' for url in targets)

    def _put(self, server, path, title, content):
        menu = '<div class="a"><a href="/">Menu</a> <a href="/news.html">News</a></div>'
        end = f'<div class="c">Every cup on port {server.port} is poured with care by the staff of this house.</div>'
        html = f'<html lang="en"><title>{title}</title>{menu}<div class="b"><h1>{title}</h1>{content}</div>{end}'
        server.script(path, Reply(body=html))


def outcome(index, queries=QUERIES):
    """All that a visitor or an owner can see of it."""
    results = [index.search(query, 30) for query in queries]
    found = [(it.total, [(hit.url, hit.snippet, round(hit.score, 4)) for hit in it.hits]) for it in results]
    counts = [(source.pages, source.words, source.links) for source in index.status().sources]
    return counts, [(entry.url, entry.reason) for entry in index.log()], found
