"""The costly steps of a crawl, as Dask tasks that carry all they need. Each has its two halves side by side."""
