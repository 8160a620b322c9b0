"""The larger model: fetching, converting and running a small transformer."""
