"""A crawl on a Dask cluster. The caller decides and stores, as on one machine; workers fetch, read and build."""
