"""Array tools that know nothing of pages: spans of bytes, string tables and files of columns."""
