"""One polite request."""
