"""Which language is each page in, and how many of a snapshot's pages has each language?"""

from scova.index.reader.all_segments import join_labels
from scova.index.snapshot import Snapshot, live_pages
from scova.index.views.tally import Tally


class PageLanguages:
    """Get it with `snapshot.shared(PageLanguages)`. Page `p` is in `names[codes[p]]`, which is empty if unknown."""

    def __init__(self, shared: Snapshot) -> None:
        labels = join_labels([segment.facts.labels["language"] for segment in shared.segments])
        self.codes, self.names = labels.codes, labels.names
        self.tally = Tally(shared.audiences, shared.cached(live_pages), labels.codes, len(labels.names))


def language_counts(snapshot: Snapshot) -> dict[str, int]:
    """Of the live pages. Get them with `snapshot.cached`."""
    languages = snapshot.shared(PageLanguages)
    return {
        name: count
        for name, count in zip(languages.names, languages.tally.of(snapshot.seen).tolist(), strict=True)
        if count
    }
