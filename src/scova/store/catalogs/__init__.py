"""A source's catalog: the pages and file entries that are the truth."""
