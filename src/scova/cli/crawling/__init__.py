"""The commands that fetch: `crawl`, `check` and `log`."""
