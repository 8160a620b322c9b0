"""Chrome inside an article: forms, labels, links that act on the page, and line numbers."""
