"""The owner's lists: pins, synonyms and words."""
