"""Readers that turn PDF, office and text files into plain HTML for the one parse."""
