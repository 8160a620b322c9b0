"""How does a person sign in at an OpenID Connect provider? By the code flow, with PKCE.

The provider is asked only while someone signs in, so searches never wait for it.
"""

import base64
import hashlib
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import aiohttp
import orjson
from yarl import URL

from scova.access.asker import Asker
from scova.access.attempts import Attempts, SignInAttempt
from scova.access.id_tokens import Claims, claim_at, groups_in, names_in, verified_claims
from scova.access.people import ProviderDownError, RoleGroups, SignInError, person
from scova.access.provider_settings import DISCOVERY_PATH, ProviderSettings, is_safe_url
from scova.errors import SourceError
from scova.sources.web.http.network import proxy_for

_REQUEST_SECONDS = 8
_DESCRIPTION_SECONDS = 10  # short, so that a person is told when it is down, and not sent to a dead page
_MAX_ANSWER_BYTES = 2 << 20
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")


class Provider:
    def __init__(self, settings: ProviderSettings, role_groups: RoleGroups) -> None:
        self._settings, self._role_groups = settings, role_groups
        self._attempts = Attempts()
        self._described: tuple[float, Claims] | None = None

    async def begin(self, redirect_uri: str, browser: str, back_to: str, *, must_ask: bool) -> str:
        """Where to send the browser. With `must_ask`, the provider may not rely on a session of its own."""
        description = await self.description()
        attempt, state = self._attempts.begin(browser, back_to)
        challenge = base64.urlsafe_b64encode(hashlib.sha256(attempt.verifier.encode()).digest())
        # Some providers refuse a scope that they do not know, and some send no groups without this one.
        usual = "profile email groups" if "groups" in description.get("scopes_supported", ()) else "profile email"
        parameters = {
            "response_type": "code",
            "client_id": self._settings.client_id,
            "redirect_uri": redirect_uri,
            "scope": " ".join(dict.fromkeys(["openid", *(self._settings.scopes or usual.split())])),
            "state": state,
            "nonce": attempt.nonce,
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
            **({"prompt": "login"} if must_ask else {}),
        }
        return str(URL(description["authorization_endpoint"]).update_query(parameters))

    async def finish(self, redirect_uri: str, browser: str, answer: Mapping[str, str]) -> tuple[Asker, str]:
        """Who signed in, and where they were. `answer` is the parameters that the browser came back with."""
        attempt = self._attempts.resume(answer.get("state", ""), browser)
        description = await self.description()
        if answer.get("iss", description["issuer"]) != description["issuer"]:
            raise SignInError(f"the answer is from another issuer, {answer['iss']!r:.200}")
        if "code" not in answer:
            raise SignInError(f"the provider refused it: {_complaint(answer)}")
        claims = await self._claims(description, redirect_uri, answer["code"], attempt)
        groups = groups_in(claims, self._settings.groups_claim)
        asker = person(*names_in(claims, self._settings.user_claim), groups, "provider", self._role_groups)
        self._attempts.finish(attempt)
        return asker, attempt.back_to

    async def description(self) -> Claims:
        if self._described and time.monotonic() - self._described[0] < _DESCRIPTION_SECONDS:
            return self._described[1]
        issuer = self._settings.issuer
        found = await _fetch(issuer + DISCOVERY_PATH)
        if str(found.get("issuer")).removesuffix("/") != issuer:
            raise ProviderDownError(f"{issuer} calls itself {found.get('issuer')!r:.200}; give that as --oidc-issuer")
        for name in (*_ENDPOINTS, *({"userinfo_endpoint"} & found.keys())):
            if not is_safe_url(str(found.get(name))):
                raise ProviderDownError(f"the provider's {name} is {found.get(name)!r:.200}, and not an https:// URL")
        self._described = (time.monotonic(), found)
        return found

    async def _claims(self, description: Claims, redirect_uri: str, code: str, attempt: SignInAttempt) -> Claims:
        """The keys are fetched each time, so a provider may change them whenever it likes."""
        settings = self._settings
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": redirect_uri}
        fields, headers = self._client_credentials(description)
        form |= {"code_verifier": attempt.verifier, **fields}
        tokens = await _fetch(description["token_endpoint"], form, headers)
        if not isinstance(token := tokens.get("id_token"), str):
            raise SignInError("the provider sent no ID token")
        keys = await _fetch(description["jwks_uri"])
        claims = verified_claims(
            token, keys, issuer=description["issuer"], client_id=settings.client_id, nonce=attempt.nonce
        )
        has_name = any(name in claims for name in ("preferred_username", "email", "name"))
        has_all = all(claim_at(claims, name) is not None for name in (settings.groups_claim, settings.user_claim))
        if (has_name and has_all) or "userinfo_endpoint" not in description:
            return claims
        bearer = {"Authorization": f"Bearer {tokens.get('access_token')}"}
        more = await _fetch(description["userinfo_endpoint"], headers=bearer)
        if more.get("sub") != claims["sub"]:
            raise SignInError("the provider's user information is about another person than its ID token")
        return {**more, **claims}

    def _client_credentials(self, description: Claims) -> tuple[dict[str, str], dict[str, str]]:
        """The form's fields and the headers that tell the provider who we are."""
        client_id, secret = self._settings.client_id, self._settings.secret
        if not secret:
            return {"client_id": client_id}, {}
        if "client_secret_basic" not in description.get(
            "token_endpoint_auth_methods_supported", ["client_secret_basic"]
        ):
            return {"client_id": client_id, "client_secret": secret}, {}
        pair = f"{quote(client_id, safe='')}:{quote(secret, safe='')}"  # as RFC 6749, 2.3.1 has it
        return {}, {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}


async def _fetch(url: str, form: dict[str, str] | None = None, headers: dict[str, str] | None = None) -> Claims:
    """A JSON object. Redirects are not followed, since they could take a secret elsewhere."""
    timeout, body = aiohttp.ClientTimeout(total=_REQUEST_SECONDS), b""
    try:
        async with aiohttp.request(
            "POST" if form else "GET",
            url,
            data=form,
            headers={"Accept": "application/json", **(headers or {})},
            allow_redirects=False,
            proxy=proxy_for(URL(url), None),
            timeout=timeout,
        ) as reply:
            while len(body) <= _MAX_ANSWER_BYTES and (piece := await reply.content.readany()):
                body += piece
    except TimeoutError:
        raise ProviderDownError(f"{url} did not answer in {_REQUEST_SECONDS} s") from None
    except (aiohttp.ClientError, SourceError, ValueError) as error:
        raise ProviderDownError(f"{url} cannot be reached: {str(error)!r:.400}") from None
    found = _json_object(body)
    if reply.status in (400, 401, 403):
        raise SignInError(f"{url} refused it with HTTP {reply.status}: {_complaint(found or {})}")
    if reply.status != 200 or found is None:
        raise ProviderDownError(f"{url} answered HTTP {reply.status}, and not with what OpenID Connect has there")
    return found


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        found = orjson.loads(body)
    except orjson.JSONDecodeError:
        return None
    return found if isinstance(found, dict) else None


def _complaint(answer: Claims) -> str:
    return f"{answer.get('error', 'no reason given')!r:.100}, {answer.get('error_description', '')!r:.400}"
