"""Is this page only a site's request to sign in, and where does a page let one sign in or out?

Every crawl loads this, so the patterns are compiled only when a page needs them.
"""

import html
import re

from scova.sources.policy.error_pages import asks_for_password, text_of
from scova.sources.policy.notices import MAX_NOTICE_BYTES
from scova.sources.urls import is_login_form, resolve_location

_MAX_LOCK_WORDS = 300
_MAX_BARE_FORM_WORDS = 40
# In any language, MediaWiki shows a page that one may not read under this name.
_MEDIAWIKI_REFUSAL = b'"wgCanonicalSpecialPageName":"Badtitle"'

_HEADING = rb"(?is)<(?:title|h1)\b[^<>]*>(.{0,400}?)</(?:title|h1)"
_BETWEEN_TITLE_PARTS = r"\s+[-–—|·•:‹›»]+\s+|\s*[\[\]|]\s*|: "
_LOG_IN = (
    r"(?:please |user |member |staff )?(?:log|sign)[- ]?(?:in|on)(?: to .*| page)?|anmeld(?:en|ung)|(?:se )?connexion"
    r"|se connecter|accedi|iniciar sesión|entrar|inloggen|zaloguj się|logga in|вход|войти|(?:用户)?登[录入]"
    r"|ログイン|로그인"
)
_SHUT_OUT = (
    r"(?:log[- ]?in|sign[- ]?in|authentication|authori[sz]ation) (?:is )?required|(?:access|permission) denied"
    r"|members only|(?:you (?:must|need to)|please) (?:be )?(?:log|sign)(?:ged|ed)? ?in.*|unauthori[sz]ed"
    r"|anmeldung erforderlich|zugriff verweigert|accesso (?:richiesto|negato)|accès refusé|acceso denegado"
    r"|需要登录|ログインが必要です"
)

_REFERENCE = rb"""(?i)(?:href|action|url)\s*=\s*["']?([^"'\s<>]+)"""
_LINK = rb"""(?i)<a\s[^<>]*?href\s*=\s*["']?([^"'\s<>#]+)"""
_TO_LOGIN = rb"(?i)(?:log|sign)[-_]?(?:in|on)(?![a-z])|anmelden|returnto="
_TO_NO_FORM = rb"\.(?:css|js|ico|png)\b|CreateAccount"
_TO_LOGOUT = rb"(?i)(?:log|sign)[-_]?(?:out|off)(?![a-z]|-[a-z]+\.htm)|abmelden"
_BESIDE_A_FORM = rb"(?i)log.?[io]n|sign.?[iu]|regist|passw|forgot|reset|privacy|terms|help"


def is_lock(body: bytes) -> bool:
    """A page with a login box beside its own text or links is none, and nor is an article on how to sign in."""
    if len(body) > MAX_NOTICE_BYTES:
        return False
    if _MEDIAWIKI_REFUSAL in body:
        return b'"wgUserName":null' in body
    has_form = asks_for_password(body)
    if not (has_form or re.search(_TO_LOGIN, body)):
        return False
    headings = [text_of(it).lower() for it in re.findall(_HEADING, body)]
    parts = [" ".join(part.split()).strip(".!") for it in headings for part in re.split(_BETWEEN_TITLE_PARTS, it)]
    if any(re.fullmatch(_SHUT_OUT, it) or (has_form and re.fullmatch(_LOG_IN, it)) for it in parts):
        max_words = _MAX_LOCK_WORDS
    elif has_form and all(re.search(_BESIDE_A_FORM, link) for link in re.findall(_LINK, body)):
        max_words = _MAX_BARE_FORM_WORDS
    else:
        return False
    return len(text_of(body).split()) <= max_words and not offers_sign_out(body)


def offers_sign_out(body: bytes) -> bool:
    return re.search(_TO_LOGOUT, b" ".join(re.findall(_REFERENCE, body))) is not None


def sign_in_link(body: bytes, url: str, login_url: str | None = None) -> str | None:
    """The first link of the page at `url` that leads to `login_url`, or to what sounds like a login form."""
    name = login_url.partition("?")[0].rstrip("/").rpartition("/")[2].encode() if login_url else None
    for reference in re.findall(_REFERENCE, body):
        sounds_so = re.search(_TO_LOGIN, reference) and not re.search(_TO_NO_FORM, reference)
        if sounds_so or (name and name in reference):
            target = resolve_location(url, html.unescape(reference.decode("utf-8", "replace")))
            if target and (sounds_so or is_login_form(target, login_url or "")):
                return target.partition("#")[0]
    return None
