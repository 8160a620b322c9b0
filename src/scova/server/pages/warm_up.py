"""How does a new worker process get ready for visitors?"""

from scova.access.asker import EVERYONE, Asker, Role
from scova.search.time_limit import set_query_seconds
from scova.server.http.audience import newest_snapshot
from scova.server.languages.phrases import Translation, add_translations
from scova.server.pages import screens
from scova.server.workers.calls import VisitorRequest
from scova.store.privacy.access_rules import mapping_of
from scova.text.word_vectors import word_vectors


def warm_up(settings: tuple[str, float, list[Translation]]) -> None:
    """A search's own time limit becomes the server's, and a first one loads all that the next will need."""
    folder, seconds, translations = settings
    add_translations(translations)
    set_query_seconds(seconds)
    _ = word_vectors().directions  # even if the index is empty as yet
    for query in ("search", "how do I warm up a search"):
        screens.search_page(VisitorRequest(folder, {"q": query}))
    # So that the first person need not wait for what all views share.
    if entry := next((it for it in newest_snapshot(folder).manifest.sources if it.is_for_groups), None):
        mapped = (group for groups in mapping_of(entry.permissions).values() for group in groups)
        member = Asker(groups=frozenset([EVERYONE, *entry.groups, *mapped]), role=Role.SEARCH)
        screens.search_page(VisitorRequest(folder, {"q": query}, asker=member))
