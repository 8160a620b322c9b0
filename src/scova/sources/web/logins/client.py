"""Which secrets go with a request? They go only to the origin that the owner typed."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from yarl import URL

from scova.errors import LoginError
from scova.sources.authorities import tls_context
from scova.sources.outcomes import Response, Skipped
from scova.sources.settings.source import Source
from scova.sources.urls import origin_of
from scova.sources.web.http.client import Client, Origin, Request, WantsBody, any_body, is_own, secret_headers
from scova.sources.web.http.cookies import Cookies
from scova.sources.web.http.network import Network
from scova.sources.web.logins.challenges import ChallengeLogin
from scova.sources.web.logins.cookie_files import read_cookie_file
from scova.sources.web.logins.password import Password
from scova.sources.web.logins.sessions import FormSession
from scova.sources.web.logins.signing_in import SignIn
from scova.sources.web.logins.unsafe_links import UnsafeLinks


class SignedInClient(Client):
    """The client of a source that has a login of any sort."""

    unsafe_links: UnsafeLinks

    def __init__(self, source: Source, network: Network | None, index: Path | None) -> None:
        super().__init__(source, network)
        self.unsafe_links = UnsafeLinks(source)
        self._headers = secret_headers(replace(source, login=None))
        self._given_cookies = self._headers.pop("Cookie", "")
        self._start = URL(source.location, encoded=True)
        self._file_cookies = read_cookie_file(Path(source.cookie_file), self._start) if source.cookie_file else []
        # What a site sets in answer to a login is as secret as that login, whatever Domain it is given.
        self._own_cookies = self._first_cookies()
        self._own_tls = None
        if source.client_cert or source.client_key:
            from scova.sources.web.logins.certificates import add_client_certificate

            self._own_tls = tls_context(source.ca_file)
            add_client_certificate(self._own_tls, source)
        self._login: ChallengeLogin | FormSession | None = None
        if source.login and source.login_url:
            sign_in = SignIn(self, source, Password(source, index), self._first_cookies)
            self._login = FormSession(self, sign_in)
        elif source.login:
            self._login = ChallengeLogin(self, source, Password(source, index))
        elif source.login_url:
            raise LoginError(f"{source.location} has a login URL but no login; give --login USER:PASSWORD as well")

    async def __aexit__(self, *error: object) -> None:
        if isinstance(self._login, ChallengeLogin):
            await self._login.close()
        await super().__aexit__()

    async def get(
        self,
        url: str,
        wants_body: WantsBody = any_body,
        headers: Mapping[str, str] | None = None,
        *,
        cut_at_bytes: int | None = None,
    ) -> Response | Skipped:
        request = Request(url, wants_body, headers or {}, cut_at_bytes)
        if refusal := self.unsafe_links.refusal(url):
            return refusal
        is_own_origin = is_own(origin_of(url), self._source)
        return await (self._login.get(request) if self._login and is_own_origin else self.send(request))

    def raise_if_refused(self) -> None:
        if isinstance(self._login, ChallengeLogin) and (refusal := self._login.refusal):
            raise refusal

    def _new_origin(self, name: str) -> Origin:
        origin, source = super()._new_origin(name), self._source
        if is_own(name, source):
            origin.headers, origin.cookies = self._headers, self._own_cookies
        if is_own(name, source) or name == origin_of(source.login_url or ""):
            origin.tls = self._own_tls
        return origin

    def _first_cookies(self) -> Cookies:
        cookies = Cookies(self._given_cookies)
        if self._file_cookies:
            cookies.accept(self._start.with_scheme("https"), self._file_cookies)
        return cookies
