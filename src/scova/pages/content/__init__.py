"""Telling what a page says from the chrome around it."""
