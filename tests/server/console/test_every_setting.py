"""Does every row of the table of settings reach the flags, scova.toml, Python, the console's form and the reference?"""

import json
import re

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect
from support.browser import serious_findings
from support.manual import DOCS
from support.served import Served

import scova
from scova.cli.app import build_app
from scova.cli.common import given
from scova.sources.settings.saving import saved_sources
from scova.sources.settings.source import resolve_all
from scova.sources.settings.table import SETTINGS
from scova.store.manifest import source_id
from scova.store.writer import exclusive

REMEMBERED = [name for name, setting in SETTINGS.items() if not setting.is_for_one_run]


@pytest.fixture
def place(tmp_path, monkeypatch):
    """An empty folder to take as a source, in a current folder that holds the files which the examples name."""
    monkeypatch.chdir(tmp_path)
    for setting in SETTINGS.values():
        if setting.is_path:
            (tmp_path / setting.example).touch()
    (tmp_path / "place").mkdir()
    return tmp_path / "place"


def example(name):
    return SETTINGS[name].is_switch or SETTINGS[name].example


def assert_holds_example(source, name):
    assert getattr(source, name) == SETTINGS[name].read(example(name)) != SETTINGS[name].default, name


@pytest.mark.parametrize(("name", "command"), [(name, it) for name in SETTINGS for it in SETTINGS[name].flag.commands])
def test_a_flag_sets_its_setting_and_no_other(place, name, command):
    setting = SETTINGS[name]
    flag = [setting.flag.name.split("/")[0]] if setting.is_switch else [setting.flag.name, setting.example]
    passed = given(build_app(command).commands[command].make_context(command, [str(place), *flag]).params)
    settings = {it: value for it, value in passed.items() if it in SETTINGS}
    assert_holds_example(resolve_all([place], settings)[0], name)
    assert [it for it in REMEMBERED if it != name and settings.get(it) is not None] == []


def test_a_crawl_remembers_all_its_flags(place, monkeypatch):
    monkeypatch.setenv("TOKEN", "token")
    flags = [(SETTINGS[name].flag.name.split("/")[0], SETTINGS[name].example) for name in REMEMBERED]
    arguments = ["crawl", str(place), "--index", "index", *(word for flag in flags for word in flag if word)]
    assert CliRunner().invoke(build_app("crawl"), arguments, catch_exceptions=False).exit_code == 0
    (source,) = saved_sources(place.parent / "index")
    for name in REMEMBERED:
        assert_holds_example(source, name)


@pytest.mark.parametrize("name", SETTINGS)
def test_the_settings_file_sets_it(place, name, monkeypatch):
    config = place.parent / "scova.toml"
    config.write_text(f'[[source]]\nlocation = "place"\n{name} = {json.dumps(example(name))}\n')
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(place)
        (source,) = resolve_all([], {"config": config})
    assert_holds_example(source, name)


@pytest.mark.parametrize("name", REMEMBERED)
def test_a_keyword_sets_it_and_only_a_secret_is_not_shown(place, name):
    index = scova.Index("index")
    index.save(place, **{name: example(name)})
    (source,) = saved_sources(index.folder)
    assert_holds_example(source, name)
    is_in_repr = re.search(rf"\b{name}=", repr(source))
    assert (source.shown_settings()[name] == "(hidden)") == SETTINGS[name].is_secret == (not is_in_repr)
    assert source.private == (SETTINGS[name].is_login or SETTINGS[name].is_audience or name == "private")


@pytest.mark.parametrize("name", REMEMBERED)
def test_the_reference_has_its_row_and_its_default(name):
    setting = SETTINGS[name]
    start = f"| `{name}` | {', '.join(f'`{flag}`' for flag in setting.flag.name.split('/'))} |"
    default = "" if setting.default in (None, ()) else f" {json.dumps(setting.default)}"
    advice = f"docs/settings.md needs a row such as\n{start}{default} | {setting.flag.help.removesuffix('.')} |"
    row = re.search(rf"^{re.escape(start)}(.*?)\| \S.* \|$", (DOCS / "settings.md").read_text("utf-8"), re.MULTILINE)
    assert row, advice
    if setting.is_switch:
        assert row[1].strip() == "false", advice
    elif default:
        assert setting.read(row[1].strip(" `")) == setting.default, advice
        assert setting.read(re.search(r"\((\S+)\)", setting.flag.help)[1]) == setting.default


def test_every_value_goes_through_the_form_and_back_and_can_be_cleared(place, page):
    index = scova.Index("index")
    index.crawl(place)

    def save_and_reopen():
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("status")).to_have_text("Saved.")
        open_form()
        return saved_sources(index.folder)[0]

    def open_form():
        page.goto(f"{server.url}console/source?source={source_id(str(place))}")
        page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")

    def field(name):
        return page.locator("label", has_text=SETTINGS[name].form.label).locator(f"[name={name}]")

    def enter(name, text):
        choices = SETTINGS[name].form.choices
        field(name).select_option(text or choices[0]) if choices else field(name).fill(text)

    # With the index held, the crawls that saving starts only wait.
    with Served(index.folder) as server, exclusive(index.folder, "test"):
        page.goto(server.url + "console")
        page.get_by_label("Secret").fill(server.secret)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Sources").click()
        assert [name for name in REMEMBERED if field(name).count() != 1] == []
        open_form()
        for name in REMEMBERED:
            field(name).check() if SETTINGS[name].is_switch else enter(name, example(name))
        saved = save_and_reopen()
        assert serious_findings(page) == []
        for name in REMEMBERED:
            setting = SETTINGS[name]
            assert_holds_example(saved, name)
            if setting.is_switch:
                assert field(name).is_checked()
                field(name).uncheck()
            elif setting.is_secret:
                assert setting.example not in page.content()
                page.locator(f"[name=forget_{name}]").check()
            else:
                text = field(name).input_value()
                assert setting.read(text.splitlines() if setting.is_list else text) == getattr(saved, name)
                enter(name, "")
        assert save_and_reopen().shown_settings() == {}
