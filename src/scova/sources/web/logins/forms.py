"""Which form of this page signs in, and what would a browser send for it?"""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlencode

import turbohtml
from turbohtml import Document, Element

from scova.sources.outcomes import Response
from scova.sources.urls import resolve_location

_MAX_MESSAGE_CHARS = 200
_TYPED = ("text", "email", "tel", "number")
_USER_FIELD = re.compile(r"user|login|mail|account|name|ident|\b(?:u|log|uid)\b", re.IGNORECASE)
_SIGNING_IN = re.compile(r"(?:log|sign)[-_ ]?(?:in|on)|auth|session|proceed|continue|next", re.IGNORECASE)
_SOMETHING_ELSE = re.compile(r"regist|sign[-_ ]?up|create|cancel|forgot|lost|reset|search|subscribe", re.IGNORECASE)
_CAPTCHA = "[class*=captcha i], [name*=captcha i], .cf-turnstile"
_MESSAGES = "[role=alert], [class*=error i], [id*=error i], .alert-danger"


@dataclass(frozen=True)
class LoginForm:
    """`asks_for` is "nothing" for a form of hidden fields, with which single sign-on hands the browser on."""

    asks_for: Literal["password", "user", "nothing"]
    action: str
    is_posted: bool
    fields: tuple[tuple[str, str], ...]
    user_field: str
    password_field: str
    encoding: str
    has_captcha: bool

    def filled(self, user: str, password: str) -> bytes:
        typed = {name: it for name, it in ((self.user_field, user), (self.password_field, password)) if name}
        pairs = [(name, typed.get(name, value)) for name, value in self.fields]
        return urlencode(pairs, encoding=self.encoding, errors="xmlcharrefreplace").encode()


class FormPage:
    """A page that is met while signing in."""

    def __init__(self, answer: Response) -> None:
        self.url = answer.url
        try:
            self._document: Document = turbohtml.parse(answer.body or b"", encoding=answer.charset)
        except LookupError:
            self._document = turbohtml.parse(answer.body or b"")

    def form(self, asks_for: str) -> LoginForm | None:
        """The likeliest of that sort."""
        found = [(element, form) for element in self._document.select("form") if (form := self._read(element))]
        fitting = [(element, form) for element, form in found if form.asks_for == asks_for]
        return max(fitting, key=lambda pair: _likeness(pair[0]))[1] if fitting else None

    @property
    def refresh_target(self) -> str | None:
        refresh = self._document.meta_refresh(self.url)
        return refresh[1] if refresh and refresh[1] != self.url else None

    @property
    def messages(self) -> list[str]:
        texts = (" ".join(it.text.split()) for it in self._document.select(_MESSAGES))
        return [text.rstrip(".") for text in texts if 0 < len(text) <= _MAX_MESSAGE_CHARS]

    def _read(self, form: Element) -> LoginForm | None:
        inputs = [it for it in form.select("input") if it.attr("name") and it.attr("disabled") is None]
        passwords = [it for it in inputs if _type(it) == "password"]
        passwords = [it for it in passwords if not _is_hidden(it)] or passwords
        typed = [it for it in inputs if _type(it) in _TYPED and not _is_hidden(it)]
        user = max(typed, key=_user_likeness, default=None)
        fields = form.form_data()
        asks_for: Literal["password", "user", "nothing"]
        if len(passwords) == 1:
            asks_for = "password"
        elif not passwords and len(typed) == 1 and user and _user_likeness(user) and _likeness(form) >= 0:
            asks_for = "user"
        elif not passwords and not typed and fields:
            asks_for = "nothing"
        else:
            return None
        buttons = [it for it in form.select("button, input") if _type(it) in ("submit", "image")]
        button = max(buttons, key=_likeness, default=None)
        if button is not None and (name := button.attr("name")):
            is_image = _type(button) == "image"
            fields += [(f"{name}.x", "1"), (f"{name}.y", "1")] if is_image else [(name, button.attr("value") or "")]
        base = self._document.base_url(self.url) or self.url
        action = (button.attr("formaction") if button is not None else None) or form.attr("action")
        encoding = self._document.encoding or "utf-8"
        return LoginForm(
            asks_for,
            (resolve_location(base, action) or self.url).partition("#")[0],
            (form.attr("method") or "").strip().lower() == "post",
            tuple(fields),
            (user.attr("name") or "") if user is not None else "",
            (passwords[0].attr("name") or "") if passwords else "",
            _python_encoding(encoding),
            form.select_one(_CAPTCHA) is not None,
        )


def _python_encoding(label: str) -> str:
    try:
        "".encode(label)
    except LookupError:
        return "utf-8"
    return "utf-8" if label.upper().startswith("UTF") else label


def _type(control: Element) -> str:
    return (control.attr("type") or ("submit" if control.tag == "button" else "text")).strip().lower()


def _is_hidden(control: Element) -> bool:
    """Forms have unseen fields that only a robot would fill in. A whole form may be unseen, as in a closed dialog."""
    hider = control.closest('form :is([hidden], [style*="display:none"], [style*="display: none"])')
    return hider is not None or control.attr("tabindex") == "-1"


def _user_likeness(control: Element) -> int:
    is_declared = "username" in (control.attr("autocomplete") or "")
    is_named = _type(control) == "email" or _USER_FIELD.search(f"{control.attr('name')} {control.attr('id', '')}")
    return 2 * is_declared + bool(is_named)


def _likeness(element: Element) -> int:
    """Of a form or a button to one that signs in."""
    said = " ".join(element.attr(name) or "" for name in ("id", "name", "class", "value"))
    said += element.text if element.tag == "button" else (element.attr("action") or "").partition("?")[0]
    return bool(_SIGNING_IN.search(said)) - 2 * bool(_SOMETHING_ELSE.search(said))
