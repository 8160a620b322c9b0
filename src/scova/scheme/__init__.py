"""A sandboxed Scheme for programming searches."""
