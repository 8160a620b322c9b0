"""Which role does a person get, how long do sessions and attempts last, and which settings make sense?"""

import random

import pytest

from scova import UsageError
from scova.access import sessions as session_limits
from scova.access.asker import Asker, Role
from scova.access.attempts import ATTEMPT_SECONDS, Attempts
from scova.access.id_tokens import groups_in, names_in
from scova.access.people import NotAMemberError, SignInError, person
from scova.access.sessions import Sessions
from scova.server.options import read_options
from scova.server.pages.sign_in import own_place

PROXY = {"user_header": "Remote-User", "sign_in_proxies": "127.0.0.1"}
PROVIDER = {"oidc_issuer": "https://login.test/", "oidc_client_id": "scova"}


def role_of(groups, account="ada", **settings):
    return person("Ada", account, groups, "proxy", read_options(PROXY, settings).role_groups).role


def test_the_highest_role_of_any_group_counts():
    roles = {"viewer_groups": "web,it", "editor_groups": ["web"], "admin_groups": "user:root"}
    assert [role_of(groups, **roles) for groups in ([], ["it"], ["it", "web"], ["IT"])] == [1, 2, 3, 1]
    assert role_of([], "root", **roles) is Role.ADMIN
    assert role_of([], viewer_groups="*") is Role.VIEWER


def test_a_group_cannot_be_named_after_another_person():
    assert role_of(["user:root"], admin_groups="user:root") is Role.SEARCH


def test_search_groups_keep_all_others_out():
    assert role_of(["it"], search_groups="staff", admin_groups="it") is Role.ADMIN
    with pytest.raises(NotAMemberError, match="guests"):
        role_of(["guests"], search_groups="staff")


@pytest.mark.parametrize(
    ("claims", "name", "groups"),
    [
        ({"groups": ["a", 7]}, "groups", ["a", "7"]),
        ({"hd": "example.org"}, "hd", ["example.org"]),
        ({"realm_access": {"roles": ["a"]}}, "realm_access.roles", ["a"]),
        ({"https://example.org/groups": ["a"]}, "https://example.org/groups", ["a"]),
        ({"roles": {"a": {"1": "org"}}}, "roles", ["a"]),
        ({}, "groups", []),
    ],
)
def test_groups_are_read_as_providers_send_them(claims, name, groups):
    assert groups_in(claims, name) == groups


def test_a_name_that_people_may_choose_is_only_shown():
    claims = {"sub": "17", "preferred_username": "root", "email": "a@b.test", "email_verified": False}
    assert names_in(claims, "sub") == ("root", "17")
    with pytest.raises(SignInError, match="not verified"):
        names_in(claims, "email")


def test_sessions_agree_with_a_plain_list(monkeypatch):
    monkeypatch.setattr(session_limits, "MAX_SESSIONS_OF_ONE", 3)
    chance, now, alive, ids = random.Random(1), [0], [], []
    sessions = Sessions(50, lambda: now[0])
    for _ in range(600):
        now[0] += chance.randrange(4)
        alive = [it for it in alive if it[2] > now[0]]
        if ids and chance.random() < 0.3:
            sessions.close(closed := chance.choice(ids[-10:]))
            alive = [it for it in alive if it[0] != closed]
        else:
            asker = Asker(chance.choice("abcde"))
            own = [it for it in alive if it[1] == asker]
            ids.append(sessions.open(asker))
            alive = [it for it in alive if it not in own[:-2]] + [(ids[-1], asker, now[0] + 50)]
        assert {it: sessions.get(it).asker for it in ids[-60:] if sessions.get(it)} == {it[0]: it[1] for it in alive}


def test_an_attempt_expires():
    now = [0]
    attempts = Attempts(lambda: now[0])
    attempt, state = attempts.begin("browser", "?q=tea")
    assert attempts.resume(state, "browser") == attempt and "tea" not in state
    now[0] = ATTEMPT_SECONDS
    with pytest.raises(SignInError, match="expired"):
        attempts.resume(state, "browser")


@pytest.mark.parametrize(
    "place",
    [
        "//other.test",
        "https://other.test",
        "/\\other.test",
        "../x",
        "open/../..",
        "open/%2E%2e/x",
        "?a\nb",
        "javascript:1",
    ],
)
def test_signing_in_leads_back_only_to_this_server(place):
    assert own_place(place) == ""


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"user_header": "Remote-User"}, "anyone can send a header"),
        ({"user_header": "Remote-User", "trusted_proxies": "127.0.0.1"}, "--sign-in-proxy"),
        ({"oidc_issuer": "https://login.test"}, "needs oidc_client_id"),
        ({"admin_groups": "it"}, "needs oidc_issuer or user_header"),
        (PROVIDER | {"oidc_issuer": "http://login.test"}, "https://"),
        (PROVIDER | {"oidc_secret": 12345}, "secret, in quotes$"),
        (PROVIDER | PROXY, "only one"),
        (PROXY | {"sign_in_url": "javascript:1"}, "must be a URL"),
    ],
)
def test_half_a_set_up_is_refused(settings, cause):
    with pytest.raises(UsageError, match=cause):
        read_options(settings)


def test_the_issuer_may_be_given_as_the_address_of_its_description():
    typed = {"oidc_issuer": "https://login.test/staff/.well-known/openid-configuration", "oidc_secret": "hush"}
    options = read_options(PROVIDER, typed)
    assert options.provider_settings().issuer == "https://login.test/staff" and "hush" not in repr(options)
