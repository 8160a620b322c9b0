"""How fast does a peer render a site? Usage: browser_crawl.py scrapy-playwright|crawlee URL CHROMIUM SELECTOR

It prints each page's URL and the text of SELECTOR as a line of JSON. Both peers are told what to wait for, which is
much faster than waiting for the network to be idle, and load no pictures or fonts.
"""

import asyncio
import json
import sys

PEER, START, CHROMIUM, SELECTOR = sys.argv[1:]
PAGES_AT_ONCE = 4
LAUNCH = {
    "executable_path": CHROMIUM,
    "args": [
        "--disable-gpu",
        "--disable-quic",
        "--disable-remote-fonts",
        "--blink-settings=imagesEnabled=false",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
}
READ = """async (selector) => {
    while (!document.querySelector(selector)?.textContent.trim()) await new Promise((go) => setTimeout(go, 10));
    return [document.querySelector(selector).textContent, [...document.links].map((link) => link.href)];
}"""
seen = {START}


async def read(page, url):
    """Print the page, and give its links that are new."""
    text, links = await page.evaluate(READ, SELECTOR)
    print(json.dumps([url, text]))
    new = {link.partition("?id=")[0].removesuffix("#/") for link in links if link.startswith(START)} - seen
    seen.update(new)
    return sorted(new)


def with_scrapy():
    import scrapy
    from scrapy.crawler import CrawlerProcess

    def request(url):
        meta = {"playwright": True, "playwright_include_page": True}
        return scrapy.Request(url, dont_filter=True, meta=meta, cb_kwargs={"url": url})

    class Site(scrapy.Spider):
        name = "site"

        async def start(self):
            yield request(START)

        async def parse(self, response, url):
            links = await read(page := response.meta["playwright_page"], url)
            await page.close()
            for link in links:
                yield request(link)

    process = CrawlerProcess(
        {
            "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
            "PLAYWRIGHT_LAUNCH_OPTIONS": LAUNCH,
            "CONCURRENT_REQUESTS": PAGES_AT_ONCE,
            "CONCURRENT_REQUESTS_PER_DOMAIN": PAGES_AT_ONCE,
            "DOWNLOAD_DELAY": 0,
            "HTTPPROXY_ENABLED": False,
            "LOG_LEVEL": "ERROR",
            "METAREFRESH_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(Site)
    process.start()


async def with_crawlee():
    from crawlee import ConcurrencySettings, Request
    from crawlee.crawlers import PlaywrightCrawler
    from crawlee.storage_clients import MemoryStorageClient

    at_once = dict.fromkeys(("min_concurrency", "desired_concurrency", "max_concurrency"), PAGES_AT_ONCE)
    crawler = PlaywrightCrawler(
        browser_launch_options=LAUNCH | {"chromium_sandbox": False},
        concurrency_settings=ConcurrencySettings(**at_once),
        configure_logging=False,
        fingerprint_generator=None,
        storage_client=MemoryStorageClient(),
    )

    @crawler.router.default_handler
    async def handle(context):
        if links := await read(context.page, context.request.url):
            await crawler.add_requests([Request.from_url(link, keep_url_fragment=True) for link in links])

    await crawler.run([START])


if PEER == "crawlee":
    asyncio.run(with_crawlee())
else:
    with_scrapy()
