"""The link check: what pages refer to, whether it is there, and who needs telling."""
