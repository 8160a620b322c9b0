"""What a segment's pages mean: their chunks, and a vector for each."""
