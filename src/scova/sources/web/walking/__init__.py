"""Which of a site's URLs are fetched, and in what order."""
