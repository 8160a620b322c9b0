"""How does a test get an OpenID Connect provider: a real one, or one that sends whatever token the test wants?"""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet
from support.http import Reply, Server
from support.site import system_program

# It has the characters that a client must encode.
CLIENT_ID, CLIENT_SECRET = "scova", "s3cret+/=: %~"


@contextmanager
def real_provider(people, redirect_uris):
    """npm's oidc-provider, as its issuer. `people` holds each one's groups."""
    packages = subprocess.run([system_program("npm"), "root", "--global"], capture_output=True, text=True, check=True)
    if not (package := Path(packages.stdout.strip(), "oidc-provider")).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("npm's oidc-provider is not installed")
    client = {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, "redirect_uris": redirect_uris}
    settings = json.dumps({"client": client, "people": people})
    command = [system_program("node"), Path(__file__).with_name("oidc_provider.mjs"), package.as_uri(), settings]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as node:
        try:
            yield next(line.strip() for line in node.stdout if line.startswith("http://"))
        finally:
            node.terminate()


class ScriptedProvider(Server):
    """It checks nothing. Its token endpoint gives `token`, and its userinfo endpoint `user_info`."""

    def __init__(self):
        super().__init__()
        self.key, self.token, self.user_info = ECKey.generate_key(auto_kid=True), "", {}
        endpoints = {f"{name}_endpoint": self.url(f"/{name}") for name in ("authorization", "token", "userinfo")}
        self.description = {"issuer": self.origin, "jwks_uri": self.url("/keys"), **endpoints}
        self.route("/.well-known/openid-configuration", lambda _: _json(self.description))
        self.route("/keys", lambda _: _json(KeySet([self.key]).as_dict()))
        self.route("/token", lambda _: _json({"id_token": self.token, "access_token": "a", "token_type": "Bearer"}))
        self.route("/userinfo", lambda _: _json(self.user_info))

    def claims(self, nonce, /, **changed):
        now = int(time.time())
        usual = {"iss": self.origin, "aud": CLIENT_ID, "sub": "u1", "iat": now, "exp": now + 300, "nonce": nonce}
        claims = usual | {"preferred_username": "ada", "groups": []} | changed
        return {name: value for name, value in claims.items() if value is not None}

    def signed(self, claims, key=None):
        return jwt.encode({"alg": "ES256", "kid": self.key.kid}, claims, key or self.key)


def parameters_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def _json(value):
    return Reply(body=json.dumps(value), media_type="application/json")
