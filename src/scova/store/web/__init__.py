"""The tables that a web crawl adds to its source's catalog."""
