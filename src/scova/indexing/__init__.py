"""The index writer: from fetched bytes to parsed batches, and from a catalog to its segments."""
