"""Stand-ins for what talks to a server or a browser, each beside the half of it that lives on a worker."""
