"""Do searches keep out of a segment's stored form? The import contract cannot see what is reached by attribute."""

import ast
from pathlib import Path

import scova

PACKAGE = Path(scova.__file__).parent
# Of Segment, Term and PostingsReader.
STORED = {"body", "weights", "rows", "postings_of", "typed_bit", "own_places", "steps_from"}
# The `body` of a segment in the manifest is only the name of a file.
MANIFEST_ENTRIES = {"entry", "stored"}


def test_no_search_reads_a_stored_column():
    modules = [*(PACKAGE / "search").rglob("*.py"), PACKAGE / "scheme" / "library" / "searching.py"]
    reads = [
        f"{path.relative_to(PACKAGE)}:{node.lineno} reads .{node.attr}"
        for path in modules
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in STORED and ast.unparse(node.value) not in MANIFEST_ENTRIES
    ]
    assert len(modules) > 1
    assert reads == []
