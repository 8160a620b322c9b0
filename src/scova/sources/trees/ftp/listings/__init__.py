"""From the text of a listing, saved or live, to entries."""
