"""What do the pages of a small site look like, in several frames?"""

import random

import pytest

WORDS = ["the", "leaf", "water", "pot", "cup", "steep", "brew", "cool", "pour", "garden", "slowly", "with", "and"]
MENU = '<a href="/">Home</a> | <a href="/shop">Shop</a> | <a href="/club">Club</a> | <a href="/jobs">Careers</a>'
FRAMES = {
    "named": '<div class="menu">'
    + MENU
    + '</div><div class="page">{}</div><div class="footer">Teahouse, Elm Road</div>',
    "bare": "<div>" + MENU + "</div><div>{}</div><div>© Teahouse, Elm Road</div>",
    "flat": "<div>" + MENU + "</div>{}<p>© Teahouse, Elm Road</p>",
    "main": "<nav>" + MENU + "</nav><main>{}</main><footer>Teahouse, Elm Road</footer>",
}
framed = pytest.mark.parametrize("frame", FRAMES)
sized = pytest.mark.parametrize("count", [3, 30])


def prose(seed, sentences=3):
    rng = random.Random(seed)
    return " ".join(" ".join(rng.choices(WORDS, k=12)).capitalize() + "." for _ in range(sentences))


def links(names):
    return "<ul>" + "".join(f'<li><a href="/{name}">About {name}</a></li>' for name in names) + "</ul>"


def page(frame, title, body):
    return f"<title>{title} | Teahouse</title>" + FRAMES[frame].format(f"<h1>{title}</h1>{body}")


def articles(frame, count, extra=lambda number: ""):
    return [page(frame, f"Tea {n}", f"<p>{prose(n)}</p><p>{prose(-n - 1)}</p>{extra(n)}") for n in range(count)]
