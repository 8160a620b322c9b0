"""Scova: a search engine for an organisation's own web sites and file servers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scova.errors import IndexBusyError, QueryError, ScovaError, SourceError, StorageError, UsageError

if TYPE_CHECKING:
    from scova.api import Index
    from scova.crawl.run import CrawlError
    from scova.linkcheck.run import check
    from scova.pages.extract import extract
    from scova.search.results import Hit, Results

__all__ = [
    "CrawlError",
    "Hit",
    "Index",
    "IndexBusyError",
    "QueryError",
    "Results",
    "ScovaError",
    "SourceError",
    "StorageError",
    "UsageError",
    "check",
    "extract",
]

# Loaded on first use, so that a command or a worker pays only for what it needs.
_HOMES = {
    "CrawlError": "scova.crawl.run",
    "Hit": "scova.search.results",
    "Index": "scova.api",
    "Results": "scova.search.results",
    "check": "scova.linkcheck.run",
    "extract": "scova.pages.extract",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scova' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
