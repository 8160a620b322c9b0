"""What are the search page's name, logo and colour?"""

import colorsys
import re
from dataclasses import dataclass

from scova.errors import UsageError
from scova.server.templating.rendering import render

MAX_NAME_CHARACTERS = 80
# Unprintable, but part of how Persian, Indic scripts, emoji and text in two directions are written.
_JOINERS_AND_MARKS = dict.fromkeys(map(ord, "\u00ad\u061c\u180e\u200b\u200c\u200d\u200e\u200f\u2060"))

# The tinted panels of base.css, on which accented text has the least contrast in each theme.
_LIGHT_PANEL, _DARK_PANEL = (232, 232, 232), (42, 45, 50)
_LIGHT_CONTRAST, _DARK_CONTRAST = 4.6, 5.5

Rgb = tuple[int, ...]


@dataclass(frozen=True)
class Appearance:
    name: str = "Scova"
    colour: str = "#0b6b62"

    @classmethod
    def checked(cls, name: str, colour: str) -> "Appearance":
        name, colour = " ".join(name.split()), colour.strip().lower()
        letters = name.translate(_JOINERS_AND_MARKS).strip()
        if not (letters and letters.isprintable()) or len(name) > MAX_NAME_CHARACTERS:
            raise UsageError(f"the name must be 1 to {MAX_NAME_CHARACTERS} printable characters")
        if not re.fullmatch("#[0-9a-f]{6}", colour):
            raise UsageError(f"the colour must be written like #0b6b62, not {colour!r}")
        return cls(name, colour)

    def css_variables(self) -> str:
        """The colour for each theme, darkened or lightened just enough to be read as text."""
        rgb = tuple(bytes.fromhex(self.colour[1:]))
        light, dark = _readable(rgb, _LIGHT_PANEL, _LIGHT_CONTRAST), _readable(rgb, _DARK_PANEL, _DARK_CONTRAST)
        return f"--accent-light:{light};--accent-dark:{dark}"

    def default_logo(self) -> bytes:
        return render("logo.svg", "en", colour=self.colour).encode()


def _readable(colour: Rgb, background: Rgb, contrast: float) -> str:
    """The same hue, with its lightness moved away from the background's."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in colour))
    towards = _luminance(background) < 0.5
    for percent in range(101):
        moved = lightness + (towards - lightness) * percent / 100
        mixed = tuple(round(255 * part) for part in colorsys.hls_to_rgb(hue, moved, saturation))
        darker, lighter = sorted((_luminance(mixed), _luminance(background)))
        if (lighter + 0.05) / (darker + 0.05) >= contrast:
            break
    return "#" + bytes(mixed).hex()


def _luminance(colour: Rgb) -> float:
    """As WCAG 2 defines it."""
    red, green, blue = (part / 3294.6 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
