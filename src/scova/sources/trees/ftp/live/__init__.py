"""The FTP client, and the walk over a server."""
