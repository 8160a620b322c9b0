"""The search page, the JSON API, the widget and the console."""
