"""Does this answer look like one that the site gives to somebody who is not signed in?"""

from scova.sources.outcomes import Response, Skipped
from scova.sources.policy.error_pages import asks_for_password
from scova.sources.policy.locks import is_lock, offers_sign_out, sign_in_link
from scova.sources.policy.notices import MAX_NOTICE_BYTES, is_login_address
from scova.sources.urls import is_login_form
from scova.sources.web.logins.forms import FormPage, LoginForm


class SignedOutSigns:
    """The usual signs, and those that this site showed while Scova signed in."""

    def __init__(self, login_url: str) -> None:
        self._login_url = login_url
        self._statuses = {401, 403}
        self._targets: set[str] = set()  # without their queries
        self._password_field = ""
        self._always_links_to_login = False

    def learn_form(self, form: LoginForm) -> None:
        self._password_field = form.password_field

    def learn_start(self, outside: Response, inside: Response, start_page: Response) -> None:
        """Given what the start URL answered before and after signing in, and where the latter led."""
        if 400 <= outside.status < 500 and inside.status < 400:
            self._statuses.add(outside.status)
        if outside.location and _address(outside.location) != _address(inside.location or ""):
            self._targets.add(_address(outside.location))
        self._always_links_to_login = self._only_offers_sign_in(start_page)

    def is_shut_out(self, answer: Response) -> bool:
        if target := answer.location:
            return (
                _address(target) in self._targets or is_login_form(target, self._login_url) or is_login_address(target)
            )
        return answer.status in self._statuses

    def seems_signed_out(self, answer: Response | Skipped) -> bool:
        """It may be wrong about a page that is closed to this user, or that is about logins."""
        if isinstance(answer, Skipped):
            return False
        if self.is_shut_out(answer):
            return True
        if not answer.body or "html" not in answer.media_type or offers_sign_out(answer.body):
            return False
        if asks_for_password(answer.body[:MAX_NOTICE_BYTES]):
            form = FormPage(answer).form("password")
            if form and form.password_field == self._password_field:
                return True
        return is_lock(answer.body) or (not self._always_links_to_login and self._only_offers_sign_in(answer))

    def _only_offers_sign_in(self, answer: Response) -> bool:
        body = answer.body or b""
        return not offers_sign_out(body) and sign_in_link(body, answer.url, self._login_url) is not None


def _address(url: str) -> str:
    return url.partition("?")[0]
