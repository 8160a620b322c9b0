"""What matches a query: pages by their words, and files by their names."""
