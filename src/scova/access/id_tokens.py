"""Is this ID token the provider's, for this sign-in, and whom does it name? See OpenID Connect Core, 3.1.3.7."""

from collections.abc import Mapping
from typing import Any

from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from scova.access.people import SignInError
from scova.access.sessions import matches

Claims = Mapping[str, Any]

# Neither "none", nor those that take a shared secret, for which a public key could be passed off.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA", "Ed25519"]
_CLOCK_SKEW_SECONDS = 120


class _Signatures(JWSRegistry):
    max_header_length = 16 << 10  # it may hold a chain of certificates
    max_payload_length = 1 << 20
    max_signature_length = 2048


def verified_claims(token: str, keys: Any, *, issuer: str, client_id: str, nonce: str) -> Claims:
    """`keys` is the provider's JSON Web Key Set."""
    try:
        registry = _Signatures(algorithms=_ALGORITHMS, strict_check_header=False)
        claims = jwt.decode(token, KeySet.import_key_set(keys), registry=registry).claims
    except (JoseError, ValueError, TypeError, KeyError) as error:
        raise SignInError(f"the ID token is not signed with the provider's keys: {str(error)!r:.300}") from None
    try:
        required: dict[str, Any] = {name: {"essential": True} for name in ("iss", "sub", "aud", "exp", "iat")}
        jwt.JWTClaimsRegistry(leeway=_CLOCK_SKEW_SECONDS, **required).validate(claims)
    except JoseError as error:
        is_timing = getattr(error, "claim", "") in ("exp", "iat", "nbf")
        advice = "; check the clocks of both machines" if is_timing else ""
        raise SignInError(f"the ID token is not valid: {error}{advice}") from None
    audiences = [claims["aud"]] if isinstance(claims["aud"], str) else claims["aud"]
    party = claims.get("azp", audiences[0] if len(audiences) == 1 else None)
    if claims["iss"] != issuer:
        raise SignInError(f"the ID token is from another issuer, {claims['iss']!r:.200}")
    if client_id not in audiences or party != client_id:
        raise SignInError(f"the ID token is for another client, {party or audiences!r:.200}")
    if not matches(str(claims.get("nonce")), nonce):
        raise SignInError("the ID token is of another sign-in: its nonce is wrong, so it may be replayed")
    return claims


def claim_at(claims: Claims, name: str) -> Any:
    """None if there is none. A name such as `realm_access.roles` looks inside a claim, unless one is so named."""
    if name in claims:
        return claims[name]
    outer, _, rest = name.partition(".")
    inner = claims.get(outer)
    return claim_at(inner, rest) if rest and isinstance(inner, dict) else None


def groups_in(claims: Claims, name: str) -> list[str]:
    """The claim is a list, one name, or an object with the names as its keys."""
    value = claim_at(claims, name)
    if value is None and claim_at(claims, f"_claim_names.{name}"):
        # With no groups they would escape a file's deny entries.
        raise SignInError(
            f"the provider left out the claim {name!r}, as Entra ID does for a member of over 200 groups; "
            "have it send only the groups that are assigned to the application"
        )
    items = list(value) if isinstance(value, list | dict) else [] if value is None else [value]
    if not all(isinstance(item, str | int) for item in items):
        raise SignInError(f"the claim {name!r} is not a list of names, but {value!r:.200}")
    return [str(item) for item in items]


def names_in(claims: Claims, account_claim: str) -> tuple[str, str]:
    """The name to show, and the account. Some providers let people choose the first, so it never opens anything."""
    account = claim_at(claims, account_claim)
    if not account or not isinstance(account, str):
        raise SignInError(f"the provider sent no claim {account_claim!r}; it sent {sorted(claims)!r:.500}")
    if account_claim == "email" and claims.get("email_verified") in (False, "false"):
        raise SignInError(f"the provider has not verified the address {account!r:.200}")
    shown = [claims.get(name) for name in ("preferred_username", "email", "name") if account_claim == "sub"]
    return next((it for it in shown if isinstance(it, str) and it.strip()), account), account
