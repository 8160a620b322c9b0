"""The query tree and the parsers that build it."""
