"""How is the larger model turned on and off, and how far has it got? While it is off, all this costs one `stat`."""

from __future__ import annotations

import contextlib
import os
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scova.errors import ScovaError, StorageError
from scova.store.manifest import SourceEntry, read_manifest
from scova.store.model_choice import CHOICE_NAME, ModelChoice, model_path, read_choice, write_choice
from scova.store.privacy.pending import read_current
from scova.store.status import MeaningStatus

if TYPE_CHECKING:
    from scova.crawl.refresh import OnProgress
    from scova.store.writer import Writer


def turn_on(
    index: Path,
    typed: str | None,
    progress: OnProgress | None,
    stop: threading.Event | None,
    cluster: str | None = None,
) -> None:
    """With no model named, it keeps the one that is on, or else chooses by the language of the pages."""
    from scova.crawl.model_vectors import build_missing_vectors
    from scova.meaning.model import require_extra
    from scova.meaning.names import full_name
    from scova.processes.tasks import Stopped

    require_extra()
    read_manifest(index)
    current = None
    with contextlib.suppress(StorageError):
        current = read_choice(index)
    name = full_name(typed) if typed is not None else current.name if current else full_name(_by_language(index))
    # A folder that is named again may hold another model by now.
    is_installed = current and current.name == name and not (typed and os.path.isabs(name))
    with contextlib.suppress(Stopped):
        if not (current and is_installed) or _problem(index, current):
            _install(index, name, stop)
        build_missing_vectors(index, progress, stop, wait=True, cluster=cluster)


def turn_off(index: Path) -> None:
    from scova.store.writer import Writer, exclusive

    with exclusive(index, "meaning off"):
        _choose(Writer(index, read_manifest(index)), None)


def follow(
    index: Path,
    progress: OnProgress | None = None,
    stop: threading.Event | None = None,
    *,
    briefly: bool = False,
    cluster: str | None = None,
) -> MeaningStatus | None:
    """Build the vectors that a change has made due. The change stands whatever goes wrong: that is only told."""
    if not os.path.exists(index / CHOICE_NAME):
        return None
    from scova.crawl.model_vectors import build_missing_vectors
    from scova.processes.tasks import Stopped

    try:
        with contextlib.suppress(Stopped):
            if not (stop and stop.is_set()):
                build_missing_vectors(index, progress, stop, briefly=briefly, cluster=cluster)
    except ScovaError as error:
        return (status := meaning_status(index)) and replace(status, error=str(error))
    return meaning_status(index)


def meaning_status(index: Path) -> MeaningStatus | None:
    """None while it is off."""
    try:
        if not (choice := read_choice(index)):
            return None
        name, problem = choice.name, _problem(index, choice)
    except StorageError as error:
        name, problem = "", str(error)
    segments = [segment for source in read_current(index, outdated=True)[0].sources for segment in source.segments]
    ready = sum(segment.live_pages for segment in segments if segment.has_vectors)
    return MeaningStatus(name, ready, sum(segment.live_pages for segment in segments) - ready, problem)


def _problem(index: Path, choice: ModelChoice) -> str | None:
    from scova.meaning.model import ModelError, open_model

    try:
        open_model(model_path(index, choice.digest))
    except ModelError as error:
        return str(error)
    return None


def _by_language(index: Path) -> str:
    from scova.index.snapshot import open_snapshot
    from scova.meaning.names import ENGLISH, MULTILINGUAL

    pages = Counter[str]()
    for segment in open_snapshot(index).segments:
        languages = segment.facts.labels["language"]
        codes = languages.codes if segment.live is None else languages.codes[segment.live]
        pages.update(languages.names[code] for code in codes.tolist())
    del pages[""]
    return MULTILINGUAL if 2 * pages["en"] < pages.total() else ENGLISH


def _install(index: Path, name: str, stop: threading.Event | None) -> None:
    """What was on before stays on if this fails. A worker does it, so that it can be stopped and its memory goes."""
    from scova.meaning.install import install
    from scova.processes.tasks import run_to_end
    from scova.processes.workers import Workers
    from scova.store.access import make_file
    from scova.store.writer import Writer, exclusive

    draft = model_path(index, "new")
    with exclusive(index, "meaning on"), Workers(1) as workers:
        try:
            draft.unlink(missing_ok=True)
            make_file(draft, index)
            digest = run_to_end(lambda: workers.run(install, name, draft), stop)
            os.replace(draft, model_path(index, digest))
        finally:
            draft.unlink(missing_ok=True)
        _choose(Writer(index, read_manifest(index)), ModelChoice(name, digest))


def _choose(writer: Writer, choice: ModelChoice | None) -> None:
    """The vectors of any other model go first, so that no snapshot has those of two."""

    def cleared(entry: SourceEntry) -> SourceEntry:
        kept = choice.digest if choice else None
        segments = (it if it.vectors_model == kept else it.with_vectors(None, "") for it in entry.segments)
        return replace(entry, segments=tuple(segments))

    writer.publish([new for entry in writer.entries.values() if (new := cleared(entry)) != entry])
    write_choice(writer.index, choice)
