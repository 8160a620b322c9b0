"""FTP servers: reading listings, saved or live, into entries."""
