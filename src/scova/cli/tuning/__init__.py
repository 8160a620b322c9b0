"""The commands that edit the owner's lists: `pins`, `synonyms` and `words`."""
