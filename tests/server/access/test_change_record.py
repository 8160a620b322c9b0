"""Is each change in the console recorded with who made it, and never with a secret?"""

import re
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from scova.server.console.change_record import described


def test_a_change_is_recorded_with_its_maker_and_a_failed_one_is_not(proxied, key):
    edna = proxied.person("edna", "web")
    token = re.search(r'name="token" value="([^"]+)"', proxied.get("/console/synonyms", edna).text)[1]
    assert proxied.post_form("/console/synonyms", edna, text="forged, form").status == 403
    assert proxied.post_form("/console/synonyms", proxied.person("eve", "web"), text="a, b", token=token).status == 403
    assert proxied.post_form("/console/synonyms", edna, text="=lift, <i>elevator", token=token).status == 303
    assert proxied.post_form("/console/words", edna, text="not chinese", token=token).status == 400
    assert proxied.post_form("/console/synonyms", key("editor"), text="lorry, truck").status == 303
    rows = proxied.console("changes.csv").text
    assert ',edna,proxy,synonyms,"text: =lift, <i>elevator"' in rows and ',key,synonyms,"text: lorry, truck"' in rows
    assert "forged" not in rows and "not chinese" not in rows and token not in rows
    page = proxied.console("changes", find="EDNA").text
    assert "&lt;i&gt;elevator" in page and "lorry" not in page


@pytest.mark.parametrize(
    "form",
    [
        {"location": "ftp://ada:hunter2@files.test/"},
        {"location": " ftp://ada:hun/ter@hunter2@files.test/"},
        {"location": "ada:hunter2@files.test"},
        {"location": "https://files.test/", "login": "ada:hunter2", "headers": "X-Key: hunter2", "cookie": "a=hunter2"},
        {
            "location": "https://files.test/",
            "proxy": "http://ada:hunter2@proxy.test",
            "webhook": "https://a.test/hunter2",
        },
    ],
)
def test_no_secret_is_recorded(form):
    _, details = described("sources", form, [])
    assert "files.test" in details and "hunter2" not in details


def test_an_edit_records_the_source_and_only_what_changed():
    shown = urlencode({"private": "on", "rate": "5", "exclude": "/a\n/b"})
    form = {"source": "ab12", "shown": shown, "rate": "5", "exclude": "/a\r\n/b", "name": "Library", "login": ""}
    source = SimpleNamespace(id="ab12", location="https://a.test/")
    assert described("source", form, [source])[1] == "source: https://a.test/\nname: Library\nprivate: "
