"""Filters, facets and orders, written once for pages and for file names."""
