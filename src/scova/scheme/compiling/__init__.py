"""From a program's text to instructions for the machine."""
