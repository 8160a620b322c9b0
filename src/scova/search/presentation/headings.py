"""How is a section's heading shown, and where does it lead?"""

from scova.pages.routes import section_url

_MAX_HEADING_CHARACTERS = 100


def section_link(url: str, fragment: str, heading: str) -> tuple[str, str]:
    """A section's URL, and its heading as it is shown."""
    heading = heading.replace("\n", " ").strip(" ¶§#")
    if heading[_MAX_HEADING_CHARACTERS:]:
        heading = f"{heading[:_MAX_HEADING_CHARACTERS]}…"
    return section_url(url, fragment), heading


def repeated_heading(snippet: str, heading: str) -> int:
    """How many characters at the start of a snippet are the heading. Of one that was cut short, its whole words."""
    if len(heading) > _MAX_HEADING_CHARACTERS:
        heading = heading.rpartition(" ")[0]
    return len(heading) if snippet.startswith(heading) and not snippet[len(heading) : len(heading) + 1].strip() else 0
