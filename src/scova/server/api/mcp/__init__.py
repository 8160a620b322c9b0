"""Search and page reading for assistants, by the Model Context Protocol."""
