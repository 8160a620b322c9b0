"""SMB, SFTP, S3 and WebDAV: a small client for each, under one tree."""
