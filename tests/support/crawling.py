"""How does a test crawl a scripted web site, and see what came of it?"""

from support.http import Server, links

import scova
from scova.store.catalogs.catalog import Catalog
from scova.store.manifest import source_folder

_HOUSEKEEPING = ("robots.txt", "sitemap", "scova-probe")


class WebSite(Server):
    """A Server with an index beside it."""

    def __init__(self, folder, **options):
        super().__init__(**options)
        self.index = scova.Index(folder)

    def crawl(self, path="/", **settings):
        """The source's status. The server forgets earlier requests."""
        self.forget_requests()
        return self.index.crawl(self.url(path), **settings).sources[0]

    def article(self, path, *targets, text="", head="", headers=()):
        """A page unlike any other, with these links."""
        html = f"<title>Page {path}</title>{head}<p>All about {path}. {text}</p>{links(*targets)}"
        self.page(path, html, headers)

    def star(self, *paths):
        """A home page that links to an article at each path."""
        self.article("/", *paths)
        for path in paths:
            self.article(path)

    @property
    def fetched(self):
        """The paths asked for, sorted, without those that every crawl asks for."""
        return sorted(path for path in self.paths if not any(word in path for word in _HOUSEKEEPING))

    @property
    def indexed(self):
        """The sorted paths of all searchable pages."""
        urls = []
        for source in self.index.status().sources:
            with Catalog(source_folder(self.index.folder, source.id)) as catalog:
                own = [url for (url,) in catalog.db.execute("SELECT url FROM pages")]
            assert len(own) == source.pages
            urls += own
        return sorted(url.removeprefix(self.origin) for url in urls)

    @property
    def log(self):
        """The reason for each path."""
        return {entry.url.removeprefix(self.origin): entry.reason for entry in self.index.log()}

    def find(self, query):
        return sorted(hit.url.removeprefix(self.origin) for hit in self.index.search(query, 100).hits)
