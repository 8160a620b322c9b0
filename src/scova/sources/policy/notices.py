"""Has this page only been edited, or has a login form or a notice of maintenance taken its place?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from scova.indexing.reading import digest
from scova.pages.documents.kinds import Kind
from scova.pages.routes import split_route
from scova.sources.policy.error_pages import address_words, asks_for_password, plain_words, text_of, words_of
from scova.store.catalogs.catalog import StoredPage

# A larger page is no notice, and is not compared.
MAX_NOTICE_BYTES = 1 << 20

_MAX_NOTICE_WORDS = 80
# A page this small may be a notice, whatever it was before. See `indexing.plan` for bulk.
_NOTICE_BULK = 300
_SHRUNK_SHARE = 0.95
_HEADINGS = re.compile(rb"<(title|h1)\b.*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE)
# Wording only adds to the other signs, which need no language.
_MAINTENANCE = re.compile(
    r"(?:under|undergoing|for) (?:\w+ )?maintenance|maintenance (?:mode|in progress)|back (?:soon|shortly)"
    r"|(?:temporarily|briefly|service) (?:unavailable|offline|down)|try again later"
    r"|wartungs(?:arbeiten|modus)|vorübergehend nicht|en maintenance|(?:temporairement|momentanément) indisponible"
    r"|en mantenimiento|in manutenzione|em manutenção|in onderhoud|технические работы|временно недоступ"
    r"|维护中|維護中|正在维护|メンテナンス中|점검 ?중"
)
_LOGIN_WANTED = re.compile(
    r"(?:please|must|need to|have to) (?:be )?(?:log|sign)(?:ged|ed)?[ -]?(?:in|on)|(?:log|sign)[ -]?in (?:to|with|is)"
    r"|(?:login|authentication|authori[sz]ation) required|access denied|members only"
)
_LOGIN_ADDRESS = re.compile(
    r"(?<![a-z])(?:(?:user|service)?(?:log|sign)[-_]?(?:in|on)|sso|saml2?|oauth2?|adfs|authorize|openid-connect)(?![a-z])"
)


@dataclass(frozen=True)
class Comparison:
    """`is_replaced` says that much of the old text is lost, and little is new.

    `has_login_form` and `asks_to_sign_in` are too weak as signs for one page, but not for many that say the same. The
    last three are digests: of each version's text without its title and main heading, and of the title with the words
    that are not the page's address or a number.
    """

    is_replaced: bool
    is_login: bool
    has_login_form: bool
    asks_to_sign_in: bool
    is_notice: bool
    old_text: bytes
    text: bytes
    title_and_words: bytes


def may_be_notice(page: StoredPage) -> bool:
    return page.kind == Kind.PAGE and page.size <= MAX_NOTICE_BYTES


def is_worth_comparing(new: StoredPage, old_title: str, old_bulk: int, *, is_home: bool) -> bool:
    """Does a quick look at a page that `may_be_notice` leave open that it was replaced, and not just edited?"""
    has_shrunk = new.bulk <= _NOTICE_BULK or new.bulk < _SHRUNK_SHARE * old_bulk
    return has_shrunk or is_home or new.title != old_title or asks_for_password(new.body)


def compare_all(pairs: Sequence[tuple[StoredPage, StoredPage]]) -> list[Comparison]:
    """Runs in a worker. Each pair is a page's old version and its new one."""
    return [compare(old.body[:MAX_NOTICE_BYTES], new.body, new.url, new.title) for old, new in pairs]


def compare(old: bytes, new: bytes, url: str, title: str = "") -> Comparison:
    old_text, new_text = _sentences(old), _sentences(new)
    old_words, new_words = plain_words(words_of(old_text)), plain_words(words_of(new_text))
    lost, added = len(old_words - new_words), len(new_words - old_words)
    # A page inside a large menu loses few of all its words, but many more than a notice brings.
    is_replaced = added <= _MAX_NOTICE_WORDS and lost > 0 and (3 * lost >= len(old_words) or lost > 2 * added)
    has_form = asks_for_password(new)
    is_notice = is_replaced and _says_anew(_MAINTENANCE, old_text, new_text)
    return Comparison(
        is_replaced=is_replaced,
        is_login=is_replaced and has_form and not asks_for_password(old),
        has_login_form=has_form and not is_notice,
        asks_to_sign_in=is_replaced and not is_notice and _says_anew(_LOGIN_WANTED, old_text, new_text),
        is_notice=is_notice,
        old_text=_digest(_sentences(_HEADINGS.sub(b" ", old))),
        text=_digest(_sentences(_HEADINGS.sub(b" ", new))),
        title_and_words=_digest(" ".join([title, *sorted(new_words - address_words(url))])),
    )


def is_login_address(url: str) -> bool:
    """A single sign-on page often shows no password field at first, or bans robots."""
    parts = urlsplit(url.lower())
    return _LOGIN_ADDRESS.search(parts.netloc + parts.path + split_route(url.lower())[1].partition("?")[0]) is not None


def _says_anew(wording: re.Pattern[str], old_text: str, new_text: str) -> bool:
    return len(wording.findall(new_text)) > len(wording.findall(old_text))


def _sentences(body: bytes) -> str:
    return " ".join(text_of(body).lower().split())


def _digest(text: str) -> bytes:
    return digest(text.encode("utf-8", "replace"))
