"""Which certificate and key do the owner's files hold, in whatever form they were exported?"""

import secrets
import ssl
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

from scova.errors import LoginError
from scova.sources.settings.source import Source
from scova.sources.settings.values import reveal

_MAX_FILE_BYTES = 1 << 20


def add_client_certificate(context: ssl.SSLContext, source: Source) -> None:
    """Raises LoginError."""
    if not source.client_cert:
        raise LoginError(f"the key {source.client_key} has no certificate; give that with --client-cert")
    password = reveal(source.client_key_password).encode() if source.client_key_password else None
    key, chain = _contents(source.client_cert, password)
    if source.client_key:
        key = _contents(source.client_key, password)[0]
    if not chain:
        raise LoginError(f"{source.client_cert} holds no certificate; give a PEM, DER or PKCS#12 (.p12, .pfx) file")
    if not key:
        raise LoginError(f"{source.client_key or source.client_cert} holds no private key; give it with --client-key")
    own = next((it for it in chain if it.public_key() == key.public_key()), None)
    if not own:
        raise LoginError(f"the private key does not belong to the certificate in {source.client_cert}")
    if own.not_valid_after_utc < datetime.now(UTC):
        raise LoginError(f"the certificate in {source.client_cert} expired on {own.not_valid_after_utc:%Y-%m-%d}")
    # `ssl` reads only files, so the key passes through one under a password that is never stored.
    passing_password = secrets.token_hex().encode()
    encryption = serialization.BestAvailableEncryption(passing_password)
    pem = key.private_bytes(Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption)
    pem += b"".join(it.public_bytes(Encoding.PEM) for it in dict.fromkeys([own, *chain]))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "client.pem")).write_bytes(pem)
        try:
            context.load_cert_chain(path, password=passing_password)
        except ssl.SSLError as error:
            raise LoginError(f"cannot use the certificate in {source.client_cert}: {error.reason}") from None
    context.post_handshake_auth = True  # as Apache asks for it in one folder only


def _contents(path: str, password: bytes | None) -> tuple[PrivateKeyTypes | None, list[x509.Certificate]]:
    try:
        with open(path, "rb") as file:
            data = file.read(_MAX_FILE_BYTES)
    except OSError as error:
        raise LoginError(f"cannot read {path}: {error.strerror}") from None
    text = data.replace(b"\0", b"").decode("ascii", "ignore").encode()  # Windows may save it as UTF-16
    try:
        if b"-----BEGIN" in text:
            chain = x509.load_pem_x509_certificates(text) if b"BEGIN CERTIFICATE-" in text else []
            if b"PRIVATE KEY-" not in text:
                return None, chain
            return serialization.load_pem_private_key(text, password if b"ENCRYPTED" in text else None), chain
        with suppress(ValueError):
            return None, [x509.load_der_x509_certificate(data)]
        with suppress(ValueError, TypeError):
            return serialization.load_der_private_key(data, password), []
        key, own, others = pkcs12.load_key_and_certificates(data, password)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        cause = "its password is wrong" if password else "it needs a password, which goes in --client-key-password"
        raise LoginError(f"cannot open {path}: {cause}, or it is not a PEM, DER or PKCS#12 file") from None
    return key, [own, *others] if own else others
