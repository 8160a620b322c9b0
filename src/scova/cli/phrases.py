"""What does `scova phrases` do?"""

import click


@click.command()
@click.argument("language")
def phrases(language: str) -> None:
    """Print the phrases of the search page and widget, as a gettext file to translate or change.

    \b
    Examples:
      scova phrases cs > cs.po
      scova serve --translation cs.po
    """
    from scova.server.languages.po_files import file_to_fill_in

    print(file_to_fill_in(language).rstrip())
