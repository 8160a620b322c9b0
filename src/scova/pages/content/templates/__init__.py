"""How the chrome that a site's pages share is learned, and found again on each page."""
