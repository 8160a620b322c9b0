"""The derived files that searches read."""
