"""Decides which files of a folder its permissions or its web server would refuse to a visitor."""
