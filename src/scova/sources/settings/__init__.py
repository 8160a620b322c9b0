"""What a source is, and how its settings are typed, checked and saved."""
