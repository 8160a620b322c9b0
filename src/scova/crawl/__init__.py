"""From a source to a published snapshot."""
