"""Is this page an empty shell, which a script has yet to fill?"""

import re

from turbohtml import Document, Element

from scova.pages.markup import Markup, TooManyTagsError, tree_of

# A page with more words of its own than these says something without its scripts.
MAX_WORDS_BESIDE_AN_APP = 50
MAX_WORDS_OF_NOTHING = 8

_MAX_SMALL_BYTES = 6 << 10
_MAX_TAGS = 50_000
_APP_IDS = r"(?:[\w-]*[_-])?(?:app|root)|__next|__nuxt|___gatsby|application|svelte|swagger-ui|redoc[\w-]*"
_APPS = "app-root, redoc, rapi-doc, elements-api, router-view, ng-view, ui-view, [ng-view], [ui-view], [data-app]"
_HEADING_END = re.compile(rb"</h[1-3]>")
_SIGN_OF_A_HOLE = re.compile(
    rf"""<(?:[a-z]+-[a-z]|redoc|main[^<>]*>\s*</|(?:div|main|section)\s[^<>]*(?:id=["']?(?:{_APP_IDS})["'\s>]"""
    r"|-view\b|id=[^<>]*>[^<]{0,40}</))".encode()
)
_IS_APP_ID = re.compile(_APP_IDS).fullmatch
_IS_FURNITURE = re.compile(
    r"nav|menu|search|side|foot|head|top|ba(?:r|nner)|comment|cookie|modal|toc|icon", re.I
).search
_IS_CODE = re.compile(r"|module|.*(?:script|babel|jsx)", re.IGNORECASE).fullmatch
_WAITING = re.compile(r"loading|wait|javascript|…|\.\.\.|加载|載入|読み込|caricamento", re.IGNORECASE)
# Chinese and Japanese have about two characters to a word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W_\u3040-\u9fff]+")
_UNSEEN = "head, script, style, template, noscript, svg"
_CHROME = "nav, aside, body > header, body > * > header, footer"
_SHOWN = "iframe, frame, object, embed, video, audio, canvas, input, textarea, img[alt]:not([alt=''])"


def is_shell(body: bytes, charset: str | None) -> bool:
    return _may_be_shell(body) and (tree := _tree(body, charset)) is not None and _is_shell(tree)


def own_words(html: bytes) -> tuple[list[str], list[str]]:
    """Of a rendered page: the words outside its menus, header and footer, and all its words."""
    if (tree := _tree(html, "utf-8")) is None:
        return [], []
    every = _words(_without(tree, _UNSEEN))
    return _words(_without(tree, _CHROME)), every


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _may_be_shell(body: bytes) -> bool:
    """Every page of every site is asked this, so most are answered from their first heading."""
    if len(body) > _MAX_SMALL_BYTES and _HEADING_END.search(body) and b"</a>" in body:
        return False
    if b"<script" not in body or not (body.count(b"</a>") < 3 or _SIGN_OF_A_HOLE.search(body)):
        return False
    return b'http-equiv="refresh"' not in body and body.count(b"<") <= _MAX_TAGS


def _is_shell(tree: Document) -> bool:
    has_code = any(_IS_CODE(script.attr("type") or "") for script in tree.select("script"))
    fallback_words = sum(len(_words(it)) for it in tree.select("noscript"))
    if not has_code or fallback_words > MAX_WORDS_BESIDE_AN_APP or tree.select_one("meta[http-equiv=refresh i]"):
        return False
    has_links = _without(tree, _UNSEEN).select_one("a[href], area[href]") is not None
    words = _words(_without(tree, _CHROME))
    if len(words) > MAX_WORDS_BESIDE_AN_APP:
        return False
    holes = [it for it in tree.select("body *") if _is_hole(it)]
    if any(it.matches(_APPS) or _IS_APP_ID(it.attr("id") or "") for it in holes):
        return True
    if len(words) > MAX_WORDS_OF_NOTHING or tree.select_one(_SHOWN):
        return False
    names = [it.attr("id") or it.tag for it in holes if it.attr("id") or it.tag == "main" or "-" in it.tag]
    says_nothing = _is_placeholder(tree) and not (has_links or tree.select_one("img"))
    return says_nothing or not all(map(_IS_FURNITURE, names))


def _is_hole(element: Element) -> bool:
    is_box = element.tag in ("div", "main", "section", "article", "redoc") or "-" in element.tag
    return is_box and _is_placeholder(element) and not element.select_one("a[href], iframe, input, video")


def _is_placeholder(node: Document | Element) -> bool:
    count = len(_words(node))
    return not count or (count <= MAX_WORDS_OF_NOTHING and _WAITING.search(node.text) is not None)


def _tree(body: bytes, charset: str | None) -> Document | None:
    try:
        return tree_of(Markup(body, charset))
    except TooManyTagsError:
        return None


def _without(tree: Document, selector: str) -> Document:
    for element in tree.select(selector):
        element.extract()
    return tree


def _words(node: Document | Element) -> list[str]:
    return words_in(" ".join(node.strings))
