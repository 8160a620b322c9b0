"""The search page and the widget."""
