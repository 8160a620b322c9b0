"""What do robots.txt and the X-Robots-Tag headers allow?"""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass

from protego import Protego

from scova.pages.directives import MAX_SNIPPET, UNAVAILABLE_AFTER, max_snippet, robot_directives, unavailable_after
from scova.sources.outcomes import Reason, Response, Skipped
from scova.sources.web.http.lines import text_lines

MAX_ROBOTS_BYTES = 512 << 10
MAX_CRAWL_DELAY_SECONDS = 300

_AGENT_LINE = re.compile(r"^[ \t]*user-agent[ \t]*:[ \t]*([a-z_-]+).*$", re.IGNORECASE | re.MULTILINE)
_TAKE_A_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_BANNED = Skipped(Reason.ROBOTS, "banned by robots.txt")


@dataclass(frozen=True)
class Robots:
    """One origin's rules. With `failure`, the file could not be had, and nothing may be fetched."""

    rules: Protego | None = None
    token: str = ""
    failure: Skipped | None = None

    def refusal(self, url: str) -> Skipped | None:
        if self.rules and not self.rules.can_fetch(url, self.token):
            return _BANNED
        return self.failure

    @property
    def delay_seconds(self) -> float:
        return min((self.rules and self.rules.crawl_delay(self.token)) or 0, MAX_CRAWL_DELAY_SECONDS)

    @property
    def sitemaps(self) -> list[str]:
        return list(self.rules.sitemaps) if self.rules else []


def robots_policy(answer: Response | Skipped, token: str) -> Robots:
    """RFC 9309: a file that does not exist allows everything, and one that cannot be had allows nothing."""
    if isinstance(answer, Skipped):
        if answer.reason is Reason.BAD_REDIRECT:
            return Robots()
        # Where the host itself is the trouble, that is what the owner needs to hear.
        is_host = answer.reason in (Reason.NO_CONNECTION, Reason.CERTIFICATE, Reason.PRIVATE_ADDRESS)
        return Robots(failure=answer if is_host else Skipped(Reason.ROBOTS_UNAVAILABLE, f"robots.txt: {answer.detail}"))
    return stored_robots(answer.status, answer.body, token)


def stored_robots(status: int, body: bytes | None, token: str) -> Robots:
    """The same for an answer that is at hand, as in a folder or an archive."""
    if status in (408, 429) or status >= 500:
        return Robots(failure=Skipped(Reason.ROBOTS_UNAVAILABLE, f"robots.txt answered HTTP {status}"))
    if not body:
        return Robots()
    lines = text_lines(body)
    if len(body) >= MAX_ROBOTS_BYTES:
        lines.pop()  # half a rule would say something else
    # Protego would take "Sco" for us, and not "Scova/1.0".
    text = _AGENT_LINE.sub(lambda line: "User-agent: " + (token if line[1].lower() == token else "0"), "\n".join(lines))
    return Robots(Protego.parse(text), token)


def header_directives(values: Iterable[str], token: str) -> frozenset[str]:
    """Those of noindex, nofollow and nosnippet that any X-Robots-Tag header gives to every robot or to ours.

    An `unavailable_after` that has passed is a noindex, and any other is among them. So is a `max-snippet` above 0.
    """
    found: set[str] = set()
    for value in values:
        applies = True
        for part in re.split(r",(?!\s*\d)", value.lower()):  # a comma before a digit is inside a date
            name, colon, rest = (text.strip() for text in part.partition(":"))
            if colon and name not in _TAKE_A_VALUE and " " not in name:
                applies, part = name in (token, "robots", "*"), rest
            if applies:
                found |= robot_directives(part)
    obeyed = found & {"noindex", "nofollow", "nosnippet"}
    if (deadline := unavailable_after(found)) is not None:
        obeyed.add("noindex" if deadline <= time.time() else f"{UNAVAILABLE_AFTER}{deadline}")
    if max_characters := max_snippet(found):
        obeyed.add(f"{MAX_SNIPPET}{max_characters}")
    return frozenset(obeyed)
