"""The processes that answer queries, and how visitors share them."""
