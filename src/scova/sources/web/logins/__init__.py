"""How does a crawl get into a site that is not open to all?"""
