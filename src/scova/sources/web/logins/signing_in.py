"""How does Scova get from a site's login form to a session, and how does it know that it did?"""

import re
from collections.abc import Callable

from scova.errors import LoginError
from scova.sources.outcomes import MAX_REDIRECTS, TOO_MANY_REDIRECTS, Response, Skipped
from scova.sources.policy.locks import is_lock, offers_sign_out
from scova.sources.policy.notices import MAX_NOTICE_BYTES
from scova.sources.settings.source import Source
from scova.sources.unsafe_urls import ends_login
from scova.sources.urls import origin_of, without_login
from scova.sources.web.http.client import Client, Request, is_own
from scova.sources.web.http.cookies import Cookies
from scova.sources.web.logins.forms import FormPage, LoginForm
from scova.sources.web.logins.password import Password
from scova.sources.web.logins.signs import SignedOutSigns

_MAX_HANDOVERS = 4
_USE_COOKIES = "sign in with a browser, and give its cookies with --cookie-file"
# Fields of SAML, OpenID Connect, WS-Federation and CAS.
_TICKET_FIELDS = frozenset({"SAMLRequest", "SAMLResponse", "id_token", "code", "wresult", "ticket"})
_COMPLAINT = re.compile(
    rb"(?:invalid|incorrect|wrong|bad) (?:user|login|password|credentials)|(?:login|authentication) failed", re.I
)


class SignIn:
    """The password is posted only to the source's origin or to that of `login_url`. Each `run` is one try."""

    def __init__(self, client: Client, source: Source, password: Password, cookies: Callable[[], Cookies]) -> None:
        self._client, self._source, self._password, self.first_cookies = client, source, password, cookies
        self.start_url, self._login_url = source.location, source.login_url or ""
        self.signs = SignedOutSigns(self._login_url)
        self._place = origin_of(self._login_url)

    async def run(self) -> Cookies:
        """A new jar with the session, which late answers to the old one cannot disturb. Raises LoginError."""
        self._cookies = self.first_cookies()
        async with self._password.turn(self._place):
            if refusal := self._password.earlier_refusal(self._place):
                raise refusal
            outside = await self._ask(self.start_url)
            page, form = await self._find_form(outside)
            answer = await self._hand_over(await self._submit(page, form))
            await self._judge(page, form, answer, outside)
            self._password.note_accepted(self._place)
        return self._cookies

    async def _find_form(self, outside: Response) -> tuple[FormPage, LoginForm]:
        page = None
        if not is_own(self._place, self._source):
            # Single sign-on must often begin at the site, which sends the browser to the form with a ticket.
            page = FormPage(await self._hand_over(await self._follow(outside)))
        if page is None or origin_of(page.url) != self._place:
            answer = await self._hand_over(await self._follow(await self._ask(self._login_url)))
            if not answer.is_success:
                raise self._failure(f"it answers HTTP {answer.status}; check --login-url")
            page = FormPage(answer)
        if not page.form("password") and (first_step := page.form("user")):
            page = FormPage(await self._submit(page, first_step))
        if form := page.form("password"):
            return page, form
        self._check_destination(page.url)
        raise self._failure(
            f"it has no form with a password field. Check --login-url; if scripts make the form, {_USE_COOKIES}"
        )

    async def _submit(self, page: FormPage, form: LoginForm) -> Response:
        if not form.is_posted:
            raise self._failure(f"its form is sent by a script, or would put the password in a URL; {_USE_COOKIES}")
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Origin": origin_of(page.url),
            "Referer": page.url if origin_of(page.url) == origin_of(form.action) else origin_of(page.url) + "/",
        }
        url, data = form.action, form.filled(self._password.user, self._password.text)
        for _ in range(MAX_REDIRECTS):
            self._check_destination(url)
            answer = await self._ask(url, headers, data)
            if answer.status not in (307, 308) or not answer.location:
                return await self._follow(answer)
            url = answer.location
        raise self._failure(TOO_MANY_REDIRECTS.detail)

    async def _hand_over(self, answer: Response) -> Response:
        """Go on where a browser would by itself: with a form that carries a ticket, or a refresh."""
        for _ in range(_MAX_HANDOVERS):
            page = FormPage(answer)
            form, target = page.form("nothing"), page.refresh_target
            if form and form.is_posted and not _TICKET_FIELDS.isdisjoint(dict(form.fields)):
                answer = await self._submit(page, form)
            elif target and self._is_trusted(target) and not ends_login(target) and not page.form("password"):
                answer = await self._follow(await self._ask(target))
            else:
                break
        return answer

    async def _judge(self, form_page: FormPage, form: LoginForm, answer: Response, outside: Response) -> None:
        """Raises LoginError unless `answer`, which the form led to, shows that the password was taken."""
        if answer.status >= 500 or answer.status in (404, 405):
            raise self._failure(f"{answer.url.partition('?')[0]} answered HTTP {answer.status}")
        page, body = FormPage(answer), answer.body or b""
        again = page.form("password")
        said = [text for text in page.messages if text not in form_page.messages]
        quoted = f', with the message "{said[0]}"' if said else ""
        is_inside = answer.is_success and offers_sign_out(body)
        if not is_inside and again and again.password_field == form.password_field:
            has_captcha = form.has_captcha or again.has_captcha
            advice = f"; it has a CAPTCHA, so {_USE_COOKIES}" if has_captcha else ""
            raise self._refusal(f"{self._login_url} showed its form again{quoted}{advice}")
        self.signs.learn_form(form)
        inside = await self._ask(self.start_url)
        self.signs.learn_start(outside, inside, start_page := await self._follow(inside))
        if is_inside or offers_sign_out(start_page.body or b""):
            return
        if self.signs.is_shut_out(inside) or self.signs.is_shut_out(start_page) or is_lock(start_page.body or b""):
            raise self._refusal(
                f"{self.start_url} still asks for a login after the form was sent{quoted}; if the site wants a second "
                f"factor, {_USE_COOKIES}"
            )
        has_complained = _COMPLAINT.search(body) or (answer.status >= 400 and answer.url == form.action)
        if has_complained and inside.status == outside.status:
            raise self._refusal(f"{self._login_url} answered HTTP {answer.status}{quoted or ' with a complaint'}")

    async def _follow(self, answer: Response) -> Response:
        for _ in range(2 * MAX_REDIRECTS):
            # A site may send its users back to where they came from, which can be its logout page.
            if not answer.location or not answer.location.startswith("http") or ends_login(answer.location):
                return answer
            answer = await self._ask(answer.location)
        raise self._failure(TOO_MANY_REDIRECTS.detail)

    async def _ask(self, url: str, headers: dict[str, str] | None = None, form: bytes | None = None) -> Response:
        url = without_login(url.partition("#")[0])
        cookies = None
        if self._is_trusted(url):
            cookies = self._cookies if is_own(origin_of(url), self._source) else self._cookies.shared()
        request = Request(url, headers=headers or {}, cut_at_bytes=MAX_NOTICE_BYTES, cookies=cookies, form=form)
        answer = await self._client.send(request._replace(reads_any_body=True))
        if isinstance(answer, Skipped):
            raise self._failure(f"{url.partition('?')[0]}: {answer.detail}")
        return answer

    def _is_trusted(self, url: str) -> bool:
        origin = origin_of(url)
        return is_own(origin, self._source) or origin in (self._place, self._place.replace("http://", "https://"))

    def _check_destination(self, url: str) -> None:
        if not self._is_trusted(url):
            raise self._failure(
                f"it leads to {origin_of(url)}, where the password is not sent; if you sign in there, give "
                f"--login-url {url.partition('?')[0]}"
            )

    def _failure(self, cause: str) -> LoginError:
        return LoginError(f"cannot sign in at {self._login_url}: {cause}")

    def _refusal(self, cause: str) -> LoginError:
        return self._password.note_refused(self._place, cause)
