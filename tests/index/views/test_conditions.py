"""Whose permissions does a file get, when its URL is looked up among the stored ones?"""

from scova.columns.strings import Strings
from scova.index.url_rows import UrlRows
from scova.index.views.permissions import Conditions, _built

TOP = "smb://files.test/office/"


def test_files_that_cannot_be_told_apart_and_unknown_ones_are_for_nobody():
    files = [("a.txt", "+S-1"), ("twin.txt", "+S-1"), ("twin.txt", "+S-2")]
    stored = _built((TOP + name, frozenset([rule])) for name, rule in files)
    conditions = Conditions(stored, {"S-1": ["staff"], "S-2": ["hr"]})
    rows = UrlRows.of_pages(Strings.of([TOP + name for name in ("a.txt", "twin.txt", "new.txt")]))
    assert conditions.met_by({"staff", "hr"})[conditions.of_rows(rows)].tolist() == [True, False, False]
