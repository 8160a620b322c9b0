"""Words: splitting, folding, stemming and languages."""
