"""What the pages say in each language, and how they write numbers."""
