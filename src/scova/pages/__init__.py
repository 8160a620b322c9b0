"""From the bytes of a page to its text, elements, blocks, links and content."""
