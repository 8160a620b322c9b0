"""Is a setting saved while another process removes another source?"""

import scova
from scova.sources.settings import saving


def test_a_source_becomes_private_while_another_is_removed(tmp_path, monkeypatch):
    kept, removed = tmp_path / "kept", tmp_path / "removed"
    for folder in (kept, removed):
        folder.mkdir()
        (folder / "tea.html").write_text(f"<p>{folder.name}")
    index = scova.Index(tmp_path / "index")
    index.crawl(kept, removed)

    def read_and_then_remove(*arguments):
        monkeypatch.undo()
        current = saving.read_current(*arguments)
        index.remove(removed)
        return current

    monkeypatch.setattr(saving, "read_current", read_and_then_remove)
    index.save(kept, private=True)
    assert [(source.location, source.private) for source in index.status().sources] == [(str(kept), True)]
