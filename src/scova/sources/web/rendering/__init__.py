"""Pages that JavaScript makes: which they are, what they may load, and whether they have changed."""
