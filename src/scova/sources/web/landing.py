"""Where does the start URL lead, and if nowhere, what should the owner do?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from scova.errors import SourceError
from scova.sources.outcomes import MAX_REDIRECTS, TOO_MANY_REDIRECTS, Reason, Response, Skipped, refusal
from scova.sources.settings.source import Source
from scova.sources.urls import origin_of
from scova.sources.web.http.client import WantsBody, is_own
from scova.sources.web.http.failures import HUNG_UP, is_about_client_certificate
from scova.sources.web.http.fetcher import Fetcher, is_web, not_web
from scova.sources.web.locked import login_advice, why_locked

_ADVICE = {
    Reason.NO_CONNECTION: "check the address, and that the server is running",
    Reason.TIMEOUT: "check that the server is running, or raise --timeout",
    Reason.CERTIFICATE: "if your organisation signs its own certificates, give its authority with --ca-file",
    Reason.ROBOTS: "allow the user agent Scova there",
    Reason.ROBOTS_UNAVAILABLE: "nothing may be fetched until it answers, so try again later",
    Reason.NOT_FOUND: "check the address",
    Reason.FORBIDDEN: "give a login that works with --login, --header, --cookie-file or --client-cert",
    Reason.TOO_LARGE: "raise --max-body-bytes",
}
# nginx answers so, and other servers just hang up.
_MAY_LACK_CERTIFICATE = ("HTTP 400", f"robots.txt: {HUNG_UP}")


@dataclass(frozen=True)
class Landing:
    """Where the `redirects` from the start URL end, and the answer there: a success, a 304, or why there is none."""

    url: str
    answer: Response | Skipped
    redirects: list[Response]

    @property
    def passed(self) -> list[str]:
        return [hop.url for hop in self.redirects if hop.url != self.url]

    def why_locked(self) -> Skipped | None:
        """Is the start page only a request to sign in?"""
        if isinstance(self.answer, Skipped):
            return None
        return why_locked(self.answer, was_sent_for_now=any(hop.is_temporary for hop in self.redirects))


async def land(source: Source, fetcher: Fetcher, wants_body: WantsBody) -> tuple[Response, list[str]]:
    """The start page, and the URLs that redirected to it. Raises SourceError."""
    landing = await follow_start_url(source, fetcher, wants_body)
    if isinstance(landing.answer, Skipped):
        raise unreadable(source, landing.url, landing.answer)
    if locked := landing.why_locked():
        raise unreadable(source, landing.url, locked)
    return landing.answer, landing.passed


async def follow_start_url(
    source: Source,
    fetcher: Fetcher,
    wants_body: WantsBody,
    conditions: Callable[[str], Mapping[str, str]] = lambda url: {},
) -> Landing:
    """These redirects may lead to any host."""
    url, redirects = fetcher.spell(source.location), list[Response]()
    if source.scheme_guessed and not source.has_login:
        url = await _working_scheme(fetcher, url)
    for _ in range(MAX_REDIRECTS + 1):
        answer = await fetcher.get_hop(url, wants_body, conditions(url))
        if isinstance(answer, Skipped) or answer.is_success or answer.status == 304:
            return Landing(url, answer, redirects)
        if answer.status == 401:
            fetcher.client.raise_if_refused()
        if not answer.location or not is_web(answer.location):
            return Landing(url, not_web(answer.location) if answer.location else refusal(answer.status), redirects)
        redirects.append(answer)
        url = fetcher.spell(answer.location)
    return Landing(url, TOO_MANY_REDIRECTS, redirects)


def unreadable(source: Source, url: str, skipped: Skipped) -> SourceError:
    where = source.location if url == source.location else f"{source.location}, which leads to {url}"
    advice = _ADVICE.get(skipped.reason, "check the address in a browser, or try again later")
    if skipped.reason is Reason.FORBIDDEN:
        advice = withheld_login(source, url) or (login_advice(source) if source.login_url else advice)
    elif skipped.reason is Reason.LOGIN_PAGE:
        advice = login_advice(source)
    elif is_about_client_certificate(skipped) or (url.startswith("https:") and skipped.detail in _MAY_LACK_CERTIFICATE):
        wanted = "check that it takes this client certificate" if source.client_cert else "give one with --client-cert"
        advice = f"if the site asks for a client certificate, {wanted}"
    return SourceError(f"cannot read {where}: {skipped.detail}; {advice}")


def withheld_login(source: Source, url: str) -> str | None:
    """What to tell an owner whose start URL has led to where its login may not go."""
    if not source.has_login or is_own(origin := origin_of(url), source):
        return None
    return f"the login is not sent to {origin}; if the site itself is there, crawl it by that address"


async def _working_scheme(fetcher: Fetcher, url: str) -> str:
    """For a bare host name: https, unless nothing listens there and something does on http."""
    plain = url.replace("https://", "http://", 1)
    for candidate in (url, plain):
        failure = (await fetcher.robots(origin_of(candidate))).failure
        if not failure or failure.reason is not Reason.NO_CONNECTION:
            return candidate
    return url
