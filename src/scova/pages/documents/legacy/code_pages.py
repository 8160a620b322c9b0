"""Which codec does a Windows code page, a font's character set or a language stand for?"""

import codecs

_WESTERN = "cp1252"
_OTHER_NAMES = {1200: "utf-16-le", 10000: "mac-roman", 20127: _WESTERN, 20866: "koi8-r", 21866: "koi8-u"}
_OTHER_NAMES |= {50220: "iso2022-jp", 51932: "euc-jp", 51949: "cp949", 54936: "gb18030", 28591: _WESTERN}
_OTHER_NAMES |= {28590 + part: f"iso8859-{part}" for part in (2, 3, 4, 5, 6, 7, 8, 9, 13, 15)}
_BY_FONT = {77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
_BY_FONT |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850}
_LANGUAGES = {
    1250: (0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24),
    1251: (0x02, 0x19, 0x22, 0x23, 0x2F),
    1253: (0x08,),
    1254: (0x1F,),
    1255: (0x0D,),
    1256: (0x01, 0x20, 0x29),
    1257: (0x25, 0x26, 0x27),
    874: (0x1E,),
    932: (0x11,),
    936: (0x04,),
    949: (0x12,),
}
_TRADITIONAL_CHINESE = (0x0404, 0x0C04, 0x1404)


def codec_of(code_page: int) -> str:
    try:
        return codecs.lookup(_OTHER_NAMES.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return _WESTERN


def codec_of_font(character_set: int) -> str:
    """Empty where the document's own holds."""
    return codec_of(_BY_FONT[character_set]) if character_set in _BY_FONT else ""


def codec_of_language(language_id: int) -> str:
    pages = (page for page, languages in _LANGUAGES.items() if language_id & 0x3FF in languages)
    return codec_of(950 if language_id in _TRADITIONAL_CHINESE else next(pages, 1252))
