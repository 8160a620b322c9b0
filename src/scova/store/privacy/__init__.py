"""What saved settings and overlapping sources hide."""
