"""How fast does Scrapy fetch a site and follow its links, storing nothing? Usage: scrapy_crawl.py URL CONNECTIONS

It keeps its own set of seen URLs, which is several times faster than Scrapy's LinkExtractor and duplicate filter.
"""

import sys
from urllib.parse import urljoin

import scrapy
from scrapy.crawler import CrawlerProcess

START, CONNECTIONS = sys.argv[1], int(sys.argv[2])


class Site(scrapy.Spider):
    name = "site"
    start_urls = (START,)

    def __init__(self):
        super().__init__()
        self.seen = {START}

    def parse(self, response):
        if not isinstance(response, scrapy.http.HtmlResponse):
            return
        for href in {href.partition("#")[0] for href in response.xpath("//a/@href").getall()}:
            url = urljoin(response.url, href)
            if url.startswith(START) and url not in self.seen:
                self.seen.add(url)
                yield scrapy.Request(url, dont_filter=True)


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": CONNECTIONS,
        "CONCURRENT_REQUESTS_PER_DOMAIN": CONNECTIONS,
        "DOWNLOAD_DELAY": 0,
        "HTTPPROXY_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        # A page could otherwise send the crawl to an outside host.
        "METAREFRESH_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Site)
process.start()
