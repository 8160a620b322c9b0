"""The names on a file server, millions at a time: how they are taken in, and what becomes of those that are missing."""
