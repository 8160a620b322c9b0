"""The names of files and folders, as columns that can be searched for any substring."""
