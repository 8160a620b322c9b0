"""Sources that are listed whole: folders, archives and file servers."""
