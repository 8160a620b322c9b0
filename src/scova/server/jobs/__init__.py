"""The crawls and link checks that the server runs."""
