"""What can be said of a link's target?"""

from dataclasses import dataclass

from scova.sources.outcomes import Reason, Skipped, refusal

_BROKEN = frozenset(
    {
        Reason.BAD_REDIRECT,
        Reason.CERTIFICATE,
        Reason.CUT_SHORT,
        Reason.FORBIDDEN,
        Reason.HTTP_ERROR,
        Reason.NO_CONNECTION,
        Reason.NOT_FOUND,
        Reason.TIMEOUT,
        Reason.UNREADABLE,
    }
)
# These say something about us, not about the target. Some sites answer every robot with 999.
_TURNED_AWAY = frozenset(map(refusal, (401, 407, 429, 999)))


@dataclass(frozen=True, slots=True)
class Present:
    """`page` is the URL under which its anchors were read, if they were."""

    page: str | None = None


@dataclass(frozen=True, slots=True)
class Moved:
    location: str
    is_permanent: bool


@dataclass(frozen=True, slots=True)
class Broken:
    reason: str


@dataclass(frozen=True, slots=True)
class Unchecked:
    reason: str


@dataclass(frozen=True, slots=True)
class External:
    """On another host, and so only counted."""


Verdict = Present | Moved | Broken | Unchecked | External


def verdict_of(skipped: Skipped) -> Broken | Unchecked:
    reason = skipped.detail or skipped.reason.value
    if skipped.reason is Reason.NOT_FOUND:
        reason = f"not found ({reason})"
    return Broken(reason) if skipped.reason in _BROKEN and skipped not in _TURNED_AWAY else Unchecked(reason)
