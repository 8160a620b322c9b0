"""What the server stores beside the index."""
