"""What a writer does to a whole index: a crawl, here or on a cluster, a removal, a reindex or an upgrade."""
