"""How does a hit in a local folder open? Only what is indexed is served, and only to those who may find it."""

import mimetypes
import os
from pathlib import Path
from urllib.parse import unquote_to_bytes

from scova.errors import Message
from scova.pages.documents import kinds
from scova.pages.markup import Markup, regular_markup
from scova.server.http.addresses import local_root
from scova.server.http.audience import open_index, visible_snapshot
from scova.server.workers.calls import Answer, NotFoundError, Original, VisitorRequest
from scova.store.catalogs.catalog import StoredPage


def local_page(visit: VisitorRequest) -> Answer | Original:
    """The stored copy of a page. A document is read from disk, unless it has changed since it was indexed."""
    snapshot = visible_snapshot(visit)
    for source in snapshot.sources:
        if source.id == visit.parameters["source"] and (root := local_root(source)).startswith("file:"):
            url = root + visit.parameters["path"]
            page = open_index(visit.folder).page(url, sources=[source.id])
            if not page or any(snapshot.visibility.hides_page(source.entry, it) for it in (url, page.url)):
                break
            if page.kind in ("page", "document"):
                path = Path(source.location, os.fsdecode(unquote_to_bytes(page.url.removeprefix(root))))
                return _original(page, path, Path(source.location)) or _stored(page)
    raise NotFoundError(Message("this page is not in the index"))


def _original(page: StoredPage, path: Path, root: Path) -> Original | None:
    """None for what may hold other files, since those that were left out must not be handed over with it."""
    media_type = kinds.media_type_of_name(path.name)
    if page.kind != "document" or media_type.startswith("text/") or media_type in kinds.MAY_HOLD_FILES:
        return None
    if media_type == kinds.IMAGE:
        media_type = mimetypes.guess_type(path.name)[0] or kinds.UNKNOWN
    try:
        found = path.stat()
        is_as_indexed = (found.st_size, int(found.st_mtime)) == (page.size, page.modified)
        return Original(path, media_type) if is_as_indexed and path.resolve().is_relative_to(root) else None
    except OSError:
        return None


def _stored(page: StoredPage) -> Answer:
    """In the encoding that it was indexed in, which a browser might guess otherwise."""
    _, encoding = regular_markup(Markup(page.body, page.charset), None)
    return Answer(page.body, f"text/html; charset={encoding}")
