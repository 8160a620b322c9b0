"""What must a worker have for this crawl, and what does this one lack?"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from scova.columns.layout import LAYOUT
from scova.errors import ScovaError
from scova.sources.kinds import KINDS
from scova.sources.settings.source import Source
from scova.sources.settings.table import SETTINGS

_FILE_SETTINGS = [name for name, setting in SETTINGS.items() if setting.is_path]


class Fitness(NamedTuple):
    """`lacks` rule the worker out. `missing_files` are those that a setting names, which the caller may have."""

    lacks: list[str]
    no_browser: str | None
    missing_files: list[str]


@dataclass(frozen=True)
class Needs:
    """`kinds` are those of the sources, and `ocr` their languages."""

    kinds: frozenset[str] = frozenset()
    ocr: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    browser: bool = False
    model: bool = False
    layout: int = LAYOUT

    @classmethod
    def of(cls, sources: Sequence[Source], *, browser: bool, model: bool) -> "Needs":
        remote = [source for source in sources if KINDS[source.kind].is_remote]
        return cls(
            kinds=frozenset(source.kind for source in remote),
            ocr=frozenset(source.ocr for source in sources if source.ocr),
            files=frozenset(path for source in remote for path in files_of(source).values()),
            browser=browser,
            model=model,
        )

    def fitness_here(self) -> Fitness:
        from scova.meaning.model import require_extra
        from scova.pages.documents.ocr import check_tesseract
        from scova.sources.web.rendering.browser.chromium import find_chromium
        from scova.sources.web.rendering.browser.orders import NoBrowser

        lacks = ["it has another build of Scova; install the same on every machine"] * (self.layout != LAYOUT)
        checks: list[Callable[[], object]] = [KINDS[kind].load_collector for kind in sorted(self.kinds)]
        checks += [partial(check_tesseract, languages) for languages in sorted(self.ocr)]
        for check in [*checks, require_extra] if self.model else checks:
            try:
                check()
            except ScovaError as error:
                lacks.append(str(error))
        no_browser = None
        try:
            find_chromium()
        except NoBrowser as advice:
            no_browser = str(advice)
            lacks += [f"it has no browser to render pages; {advice}"] * self.browser
        return Fitness(lacks, no_browser, [path for path in sorted(self.files) if not os.access(path, os.R_OK)])


def files_of(source: Source) -> dict[str, str]:
    """By setting."""
    return {name: path for name in _FILE_SETTINGS if (path := getattr(source, name))}
