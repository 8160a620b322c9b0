"""What the console reports: the overview, what crawls left out, and what visitors searched for."""
