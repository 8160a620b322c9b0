"""What a crawl does when a source is closed by its owner, or looks like an outage."""
