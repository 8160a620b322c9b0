"""Readers of Office Open XML and OpenDocument files."""
