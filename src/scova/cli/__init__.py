"""The scova command."""
