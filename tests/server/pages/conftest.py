"""A site with long pages, dates, descriptions and versions, on which the widget can be put."""

from types import SimpleNamespace

import pytest
from support.http import Server, links
from support.served import Served

import scova

PADDING = "".join(
    f"<p style='height: 300px'>Paragraph {it} tells of water, leaves, cups and patience." for it in range(13)
)
SECTIONS = {
    "water": ("Water", "Soft water is best. Let the scale settle."),
    "boiling": ("Boiling", "Never boil it twice, or a well-known crust of limescale, so to say, grows."),
    "removal": ("Removing limescale", "Vinegar works overnight."),
    "storing": ("Storing", "Keep it dry. <span data-nosnippet>The limescale password is swordfish.</span>"),
    "filters": ("Filters", "A filter holds back limescale and chlorine. 使用过滤器可以减少水垢的形成。"),
}
GUIDE = (
    "<title>Caring for a kettle</title><meta name=description content='How a kettle lasts for decades.'>"
    f"<nav>{''.join(f'<p><a href=#{name}>{heading}</a>' for name, (heading, _) in SECTIONS.items())}</nav>"
    "<h1>Caring for a kettle</h1>"
    + "".join(
        f"<h2 id={name}>{heading}</h2><p id={name}-text>{text}{PADDING}" for name, (heading, text) in SECTIONS.items()
    )
)


@pytest.fixture(scope="session")
def college(tmp_path_factory):
    with Server() as site:
        pages = {"/guide": GUIDE}
        for number in range(14):
            folder, year = ("news", 2023 + number % 2) if number < 10 else ("shop", 2022)
            pages[f"/{folder}/{number}"] = (
                f"<title>Notice {number}</title><meta name=date content={year}-03-{number + 10}>"
                f"<meta name=description content='A college of renown'><p>The teapot of room r{number} is back."
            )
        for version in ("v1", "v2", "latest"):
            pages[f"/{version}/install"] = (
                f"<title>Install</title><h1>Install</h1><p>Plug the samovar in, in {version}."
            )
        for path, html in (pages | {"/": f"<title>Home</title>{links(*pages)}"}).items():
            site.page(path, f"<!doctype html><html lang=en>{html}")
        index = scova.Index(tmp_path_factory.mktemp("college") / "index")
        index.crawl(site.url("/"), name="College")
        with Served(index.folder) as server:

            def host(path, body):
                body = body.replace("https://search.example.org/", server.url)
                site.page(path, f"<!doctype html><html lang=en><title>Host</title><main>{body}</main>")
                return site.url(path)

            yield SimpleNamespace(site=site, server=server, host=host, folder=index.folder)
