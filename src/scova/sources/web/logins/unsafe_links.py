"""Which links of this page say, by their text or markup, that they log out or change something?"""

import re
from itertools import zip_longest

import turbohtml
from turbohtml import Element

from scova.pages.documents.kinds import Kind, kind_of
from scova.sources.outcomes import Reason, Response, Skipped
from scova.sources.settings.source import Source
from scova.sources.unsafe_urls import CHANGING_VERBS, ENDS_LOGIN, IF_IT_IS_SAFE, STATIC_FILE, UnsafeUrls
from scova.sources.urls import Speller, resolve_location

_MAX_TEXT_CHARS = 40
_MAX_REMEMBERED = 1_000_000
_LOG_OUT = re.compile(
    r"(?:log|sign)(?: me)?[- ]?(?:out|off)\b.*|end session|abmelden|ausloggen|(?:se )?déconne(?:xion|cter)|esci"
    r"|disconnetti|cerrar (?:la )?sesión|salir|sair|terminar sessão|uitloggen|afmelden|wyloguj(?: się)?|logga ut|выйти"
    r"|выход|退出(?:登录)?|注销|登出|ログアウト|サインアウト|로그아웃"
)
_CHANGE = re.compile(
    rf"(?:{CHANGING_VERBS}|mark (?:\w+ )?as)(?: (?:this|all|my|from|to)\b)?(?: \w+)?"
    r"|löschen|entfernen|supprimer|elimina|cancella|rimuovi|eliminar|borrar|excluir|apagar|verwijderen|usuń|ta bort"
    r"|удалить|删除|刪除|削除(?:する)?|삭제"
)
# How Rails, Turbo, htmx and plain scripts mark a link that acts.
_ACTING = (
    '[data-method]:not([data-method="get" i]), [data-turbo-method]:not([data-turbo-method="get" i]), [data-confirm], '
    '[data-turbo-confirm], [hx-confirm], [hx-delete], [hx-post], [onclick*="confirm("]'
)
_NAMES_AN_ITEM = re.compile(r"\?|(?:^|/)\d+(?:/|$)")
_MAY_CHANGE = Skipped(Reason.EXCLUDED, f"a link to it says that it changes something; {IF_IT_IS_SAFE}")


class UnsafeLinks:
    """What the pages read so far have told, beyond what `UnsafeUrls` sees in an address."""

    def __init__(self, source: Source) -> None:
        self._urls, self._spell = UnsafeUrls(source), Speller(source.ignore_parameters)
        self._refusals: dict[str, Skipped] = {}

    def refusal(self, url: str) -> Skipped | None:
        return self._refusals.get(self._spell(url)) if self._refusals else None

    def without_unsafe(self, links: str, texts: str) -> tuple[str, str]:
        """Of a page's links and their texts, a line each. Those that are stored are followed without the page."""
        if not self._refusals or not links:
            return links, texts
        pairs = zip_longest(links.split("\n"), texts.split("\n"), fillvalue="")
        kept = [pair for pair in pairs if not self.refusal(pair[0])]
        return "\n".join(link for link, _ in kept), "\n".join(text for _, text in kept)

    def note(self, page: Response) -> None:
        """Call this for each page, before its links are followed."""
        url, body, charset = page.url, page.body, page.charset
        if not body or kind_of(page.media_type) is not Kind.PAGE:
            return
        try:
            document = turbohtml.parse(body, encoding=charset, positions=False)
        except LookupError:
            document = turbohtml.parse(body, positions=False)
        base = document.base_url(url) or url
        suspects = [(link, _MAY_CHANGE) for link in document.select(f"a[href]:is({_ACTING})")]
        suspects += [(link, refusal) for link in document.select("a[href]") if (refusal := _judge_text(link))]
        for link, refusal in suspects:
            reference = (link.attr("href") or "").strip()
            target = self._spell(resolve_location(base, reference) or "")
            # A script does the work of a link that leads nowhere, or home.
            is_only_a_button = reference.startswith("#") or target == url or not target.split("/", 3)[-1]
            if is_only_a_button or STATIC_FILE.search(target) or self._urls.is_declared_safe(target):
                continue
            if len(self._refusals) < _MAX_REMEMBERED:
                self._refusals[target] = refusal


def _judge_text(link: Element) -> Skipped | None:
    text = link.text.strip() or link.attr("aria-label") or link.attr("title")
    if not text and (picture := link.select_one("img[alt]")) is not None:
        text = picture.attr("alt")
    if not text or len(text) > _MAX_TEXT_CHARS:
        return None
    text = " ".join(text.lower().split()).strip("[]()»›→.…! ")
    if _LOG_OUT.fullmatch(text):
        return ENDS_LOGIN
    return _MAY_CHANGE if _CHANGE.fullmatch(text) and _NAMES_AN_ITEM.search(link.attr("href") or "") else None
