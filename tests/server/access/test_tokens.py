"""Which answers of a provider sign a person in, and does the log say why the others do not?"""

import hmac
import os
import time
from base64 import urlsafe_b64encode

import pytest
from joserfc.jwk import ECKey
from support.providers import CLIENT_ID, ScriptedProvider, parameters_of
from support.served import Served, wait_until


@pytest.fixture(scope="module")
def provider():
    with ScriptedProvider() as scripted:
        yield scripted


def serving(intranet, issuer, *more):
    settings = ("--oidc-issuer", issuer, "--oidc-client-id", CLIENT_ID, *more)
    return Served(intranet.index.folder, *settings, env=os.environ | {"SCOVA_OIDC_SECRET": "hush-hush"})


@pytest.fixture(scope="module")
def served(intranet, provider):
    with serving(intranet, provider.origin, "--search-groups", "staff,hr") as server:
        yield server


class SignIn:
    """One browser's attempt, up to the moment when the provider sends it back."""

    def __init__(self, server, provider, headers=None, **claims):
        begun = server.get("/sign-in", headers)
        self.server, self.sent = server, parameters_of(begun.headers["Location"])
        self.cookie = cookie_of(begun)
        self.claims = provider.claims(self.sent["nonce"], **{"groups": ["hr"]} | claims)
        provider.token = provider.signed(self.claims)

    def finish(self, **changed):
        answer = {"code": "c", "state": self.sent["state"]} | changed
        return self.server.get("/signed-in", self.cookie, **{name: it for name, it in answer.items() if it})

    def refusal(self, **changed):
        """The line in the log."""
        before, reply = len(self.server.stderr), self.finish(**changed)
        assert reply.status == 403 and "Set-Cookie" not in reply.headers
        (line,) = self.server.stderr[before:].splitlines()
        return line


def cookie_of(reply):
    return {"Cookie": reply.headers["Set-Cookie"].split(";")[0]}


def test_a_right_token_opens_the_groups_sources_and_leads_back(served, provider):
    reply = SignIn(served, provider, {"Referer": f"{served.url}?q=holiday&ui=it"}).finish()
    assert reply.headers["Location"] == "./?q=holiday&ui=it"
    assert "HttpOnly" in reply.headers["Set-Cookie"] and "SameSite=Lax" in reply.headers["Set-Cookie"]
    assert [served.search("holiday", it)["total"] for it in (None, cookie_of(reply))] == [1, 3]
    assert "hush-hush" not in served.stderr


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"exp": int(time.time()) - 3600}, "expired"),
        ({"exp": None}, "'exp'"),
        ({"iat": int(time.time()) + 86400}, "clocks"),
        ({"iss": "https://other.test"}, "another issuer"),
        ({"aud": "other"}, "another client"),
        ({"aud": [CLIENT_ID, "other"]}, "another client"),
        ({"aud": [CLIENT_ID, "other"], "azp": "other"}, "another client"),
        ({"nonce": "old"}, "nonce"),
        ({"nonce": None}, "nonce"),
        ({"sub": None}, "'sub'"),
        ({"groups": [{"name": "hr"}]}, "not a list of names"),
        ({"groups": ["guests\nforged line"]}, "in no group that has a role"),
        ({"groups": None, "_claim_names": {"groups": "src1"}}, "over 200 groups"),
    ],
)
def test_a_token_with_a_wrong_claim_is_refused(served, provider, claims, cause):
    provider.user_info = {"sub": "u1"}
    assert cause in SignIn(served, provider, **claims).refusal()


@pytest.mark.parametrize("kind", ["another key", "no signature", "the public key as a secret", "no token"])
def test_a_token_that_the_provider_did_not_sign_is_refused(served, provider, kind):
    attempt = SignIn(served, provider)
    # By hand, since the library refuses to sign so.
    signed = b".".join([urlsafe_b64encode(b'{"alg": "HS256"}').rstrip(b"="), provider.token.split(".")[1].encode()])
    signature = urlsafe_b64encode(hmac.digest(provider.key.as_pem(private=False), signed, "sha256")).rstrip(b"=")
    provider.token = {
        "another key": provider.signed(attempt.claims, ECKey.generate_key()),
        "no signature": "eyJhbGciOiJub25lIn0." + provider.token.split(".")[1] + ".",
        "the public key as a secret": (signed + b"." + signature).decode(),
        "no token": "ünsinn",
    }[kind]
    assert "not signed with the provider's keys" in attempt.refusal()


def test_an_answer_works_once_and_in_its_own_browser(served, provider):
    other, attempt = SignIn(served, provider), SignIn(served, provider)
    assert "another browser" in other.refusal(state=attempt.sent["state"])
    assert "not made by this server" in attempt.refusal(state="é" + attempt.sent["state"])
    assert "not made by this server" in attempt.refusal(state="")
    assert "another issuer" in attempt.refusal(iss="https://other.test")
    assert "'access_denied', 'not\\ntoday'" in attempt.refusal(
        code="", error="access_denied", error_description="not\ntoday"
    )
    assert attempt.finish().status == 303
    assert "replayed" in attempt.refusal()


def test_groups_may_come_from_the_user_information_of_the_same_person(served, provider):
    provider.user_info = {"sub": "u1", "groups": ["staff"]}
    assert served.search("walrus", cookie_of(SignIn(served, provider, groups=None).finish()))["total"] == 1
    provider.user_info["sub"] = "u2"
    assert "another person" in SignIn(served, provider, groups=None).refusal()


def test_the_provider_may_change_its_keys(served, provider):
    provider.key = ECKey.generate_key(auto_kid=True)
    assert SignIn(served, provider).finish().status == 303


def test_an_id_token_is_no_key(served, provider):
    SignIn(served, provider)
    assert served.get("/api/search", {"Authorization": f"Bearer {provider.token}"}, q="zebra").status == 401
    assert "neither a whole key" in served.stderr and provider.token not in served.stderr


def test_signing_out_ends_the_session_and_the_next_sign_in_asks_again(served, provider):
    cookie = cookie_of(SignIn(served, provider).finish())
    assert served.post_form("/sign-out", cookie | {"Sec-Fetch-Site": "same-site"}).status == 403
    assert served.search("zebra", cookie)["total"]
    left = served.post_form("/sign-out", cookie)
    assert served.search("zebra", cookie)["total"] == 0 and "unknown, or has ended" in served.stderr
    assert SignIn(served, provider, cookie_of(left)).sent["prompt"] == "login"
    assert "prompt" not in SignIn(served, provider).sent


def test_a_session_expires_and_public_search_outlives_the_provider(intranet):
    with ScriptedProvider() as provider, serving(intranet, provider.origin, "--sign-in-hours", 2 / 3600) as server:
        waiting, cookie = SignIn(server, provider), cookie_of(SignIn(server, provider).finish())
        provider.close()
        down = waiting.finish()
        assert down.status == 503 and "public pages can still be searched" in down.text
        assert "cannot be reached" in server.stderr
        wait_until(lambda: server.search("holiday", cookie)["total"] == 1)
        assert "it has expired" in server.stderr
        assert "Your sign-in has ended" in server.get("/", cookie, q="holiday", part="results").text
        assert "Your sign-in has ended" not in server.get("/", q="holiday").text


def test_the_server_starts_and_searches_while_the_provider_hangs(intranet):
    with ScriptedProvider() as provider:
        asked = provider.hang_at("/.well-known/openid-configuration")
        with serving(intranet, provider.origin) as server:
            assert asked.wait(60) and server.search("holiday")["total"] == 1
            provider.close()
            assert server.get("/sign-in").status == 503
