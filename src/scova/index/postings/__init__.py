"""Which pages hold each term in their content, where, and how prominently."""
