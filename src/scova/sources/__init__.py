"""Each kind of source, its settings, and the refresh policy that they all obey."""
