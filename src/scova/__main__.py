"""`python -m scova` is the `scova` command."""

from scova.cli.app import main

main()
