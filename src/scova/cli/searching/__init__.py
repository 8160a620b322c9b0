"""The commands that read the index: `search`, `complete`, `select`, `scheme` and `extract`."""
