"""Does the SQL keep to what SQLite 3.34 understands? Tests run on a newer one, which would not complain."""

import re
from pathlib import Path

import pytest

import scova

SOURCES = {path: path.read_text(encoding="utf-8") for path in Path(scova.__file__).parent.rglob("*.py")}
ADDED_IN = {
    r"ON\s+CONFLICT\s+DO\s+UPDATE": "3.35",
    r"\bRETURNING\b": "3.35",
    r"DROP\s+COLUMN": "3.35",
    r"\bMATERIALIZED\b": "3.35",
    r"\)\s*STRICT\b": "3.37",
    r"\bunixepoch\(": "3.38",
    r"(?:RIGHT|FULL)\s+(?:OUTER\s+)?JOIN|DISTINCT\s+FROM": "3.39",
    r"\boctet_length\(": "3.43",
}


@pytest.mark.parametrize(("syntax", "version"), ADDED_IN.items())
def test_no_statement_needs_a_newer_sqlite(syntax, version):
    assert [path.name for path, text in SOURCES.items() if re.search(syntax, text)] == [], f"needs SQLite {version}"
