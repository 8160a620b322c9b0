"""What is kept on disk as the truth: catalogs, the manifest and the owner's own lists."""
