"""Files, folders and links found by name."""

from scova.search.files.browsing import Folder, browse, roots
from scova.search.files.matches import FileMatches, find

__all__ = ["FileMatches", "Folder", "browse", "find", "roots"]
