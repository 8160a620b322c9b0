"""How often is a refused password tried, when several sources share it?"""

import os

from scova.sources.settings.source import Source
from scova.sources.web.logins.password import Password
from scova.store.writer import REFUSALS_NAME

FORM = "https://wiki.test/login"


def test_a_retry_is_one_try_for_all_the_sources_of_a_run(tmp_path):
    def password(**settings):
        return Password(Source("https://wiki.test/", "web", login="search:wrong", **settings), tmp_path)

    def date_the_note(seconds):
        (note,) = (tmp_path / REFUSALS_NAME).iterdir()
        os.utime(note, (when := note.stat().st_mtime + seconds, when))

    (tmp_path / REFUSALS_NAME).mkdir()
    password().note_refused(FORM, "the form came back")
    date_the_note(-60)
    assert password().earlier_refusal(FORM)
    first, second = password(retry_login=True), password(retry_login=True)
    assert first.earlier_refusal(FORM) is None
    first.note_refused(FORM, "the form came back")
    date_the_note(1)  # File times are coarser than the clock.
    assert second.earlier_refusal(FORM)
