"""How does crawled or typed text stay text in a spreadsheet?"""


def spreadsheet_cell(text: str) -> str:
    """Put an apostrophe before what would otherwise be run as a formula."""
    return "'" + text if text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\r")) else text
