"""Files, folders and links found by name."""

from scova.search.retrievers.names.browsing import Folder, browse, roots
from scova.search.retrievers.names.matches import FileMatches, find, pages_named

__all__ = ["FileMatches", "Folder", "browse", "find", "pages_named", "roots"]
