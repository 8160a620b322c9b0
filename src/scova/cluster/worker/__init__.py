"""What a crawl keeps on each Dask worker for as long as it runs."""
