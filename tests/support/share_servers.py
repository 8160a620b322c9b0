"""How do tests and benchmarks start real SMB, SFTP, S3 and WebDAV servers on loopback?

Each serves a folder. Under root it reads as another user, so that a folder without permissions really is unreadable.
"""

import base64
import hashlib
import os
import pwd
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .ftp_servers import PASSWORD, free_port, public_folder, wait_for

SHARES = ("smb", "sftp", "s3", "dav")
BUCKET = SHARE = "office"

_IS_ROOT = os.geteuid() == 0
# Unlike nobody, this account has a home folder, which sshd wants.
USER = "daemon" if _IS_ROOT else pwd.getpwuid(os.getuid()).pw_name
_PROGRAMS = {"smb": "smbd", "sftp": "sshd", "dav": "apache2"}


@dataclass(frozen=True)
class ShareServer:
    """`settings` are those that a crawl needs. `state` is the server's own folder."""

    scheme: str
    port: int
    path: str
    state: Path
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def location(self) -> str:
        return f"s3://{BUCKET}/" if self.scheme == "s3" else f"{self.scheme}://127.0.0.1:{self.port}{self.path}"

    @property
    def url(self) -> str:
        """What its hits' URLs start with."""
        return self.location.replace("dav", "http", 1) if self.scheme.startswith("dav") else self.location

    def on_port(self, port: int) -> "ShareServer":
        """As it is reached through a relay."""
        endpoint = {"endpoint": f"http://127.0.0.1:{port}"} if self.scheme == "s3" else {}
        return replace(self, port=port, settings=self.settings | endpoint)


def why_unavailable(name: str) -> str | None:
    if name in _PROGRAMS and not _program(_PROGRAMS[name]):
        return f"{_PROGRAMS[name]} is not installed; see .ci/run"
    return "smbd runs only as root" if name == "smb" and not _IS_ROOT else None


def require(name: str) -> None:
    """Skip a test without the server, except in CI where it could run."""
    import pytest

    if why := why_unavailable(name):
        (pytest.fail if os.environ.get("CI") and "root" not in why else pytest.skip)(why)


@contextmanager
def share_server(name: str, root: Path, lines: Sequence[str] = ()) -> Iterator[ShareServer]:
    """`lines` end the server's configuration. S3 has what `upload` last gave it."""
    with public_folder() as state:
        command, server = _SERVERS[name](free_port(), root, state, lines)
        quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, start_new_session=True, env=os.environ | {"TZ": "UTC"}, **quiet) as process:
            try:
                wait_for(server.port, process)
                yield server
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def s3_client(server: ShareServer):
    from botocore.config import Config
    from botocore.session import Session

    keys = {"aws_access_key_id": USER, "aws_secret_access_key": PASSWORD}
    config = Config(defaults_mode="legacy", proxies={})
    return Session().create_client("s3", "us-east-1", endpoint_url=server.settings["endpoint"], config=config, **keys)


def upload(server: ShareServer, root: Path) -> None:
    """Make an S3 server's bucket hold what the folder holds. The other servers read the folder themselves."""
    if server.scheme != "s3":
        return
    client = s3_client(server)
    client.create_bucket(Bucket=BUCKET)
    pages = client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET)
    stored = {it["Key"]: it["ETag"].strip('"') for page in pages for it in page.get("Contents", ())}
    for path in root.rglob("*"):
        key, body = path.relative_to(root).as_posix() + "/" * path.is_dir(), b"" if path.is_dir() else path.read_bytes()
        if stored.pop(key, None) != hashlib.md5(body).hexdigest():
            client.put_object(Bucket=BUCKET, Key=key, Body=body)
    for key in stored:
        client.delete_object(Bucket=BUCKET, Key=key)


def _program(name: str) -> str | None:
    return shutil.which(name) or shutil.which(name, path="/usr/sbin")


def _write(path: Path, lines: Sequence[str]) -> Path:
    path.write_text("\n".join([*lines, ""]))
    return path


def _samba(port, root, state, lines):
    folders = ("private dir", "lock directory", "state directory", "cache directory", "pid directory", "ncalrpc dir")
    own = ["[global]", "interfaces = 127.0.0.1", "bind interfaces only = yes", f"smb ports = {port}"]
    own += ["disable netbios = yes", "server role = standalone", "load printers = no", "disable spoolss = yes"]
    own += [f"{name} = {state}" for name in folders] + [f"log file = {state}/log", "map to guest = Bad User"]
    own += [f"[{SHARE}]", f"path = {root}", "msdfs root = yes" if "msdfs" in " ".join(lines) else ""]
    config = _write(state / "smb.conf", [*own, *lines])
    add_user = ["pdbedit", "-s", config, "-a", "-t", "-u", USER]
    subprocess.run(add_user, input=f"{PASSWORD}\n{PASSWORD}\n", text=True, check=True, capture_output=True)
    server = ShareServer("smb", port, f"/{SHARE}/", state, {"login": f"{USER}:{PASSWORD}"})
    return [_program("smbd"), "-F", "--no-process-group", "-s", config], server


def _openssh(port, root, state, lines):
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", state / name], check=True)
    if _IS_ROOT:
        os.makedirs("/run/sshd", exist_ok=True)
    own = ["ListenAddress 127.0.0.1", f"Port {port}", f"HostKey {state}/host", f"AuthorizedKeysFile {state}/user.pub"]
    own += ["PidFile none", "StrictModes no", "UsePAM no", "PasswordAuthentication no", "Subsystem sftp internal-sftp"]
    config = _write(state / "sshd.conf", [*own, "ForceCommand internal-sftp -R", *lines])
    settings = {"login": f"{USER}:", "ssh_key": str(state / "user"), "host_key": fingerprint(state / "host.pub")}
    return [_program("sshd"), "-D", "-e", "-f", config], ShareServer("sftp", port, f"{root}/", state, settings)


def fingerprint(public_key: Path) -> str:
    return subprocess.run(["ssh-keygen", "-lf", public_key], check=True, capture_output=True, text=True).stdout.split()[
        1
    ]


def _moto(port, root, state, lines):
    settings = {"login": f"{USER}:{PASSWORD}", "endpoint": f"http://127.0.0.1:{port}"}
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    return command, ShareServer("s3", port, "/", state, settings)


def _apache(port, root, state, lines):
    """With no `lines`, it takes a Basic login. A user file for Digest is at `digests`, for the realm `office`."""
    modules = [
        "mpm_event",
        "authn_core",
        "authn_file",
        "authz_core",
        "authz_user",
        "auth_basic",
        "auth_digest",
        "alias",
        "dav",
        "dav_fs",
    ]
    own = [f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so" for name in modules]
    own += [f"ServerRoot {state}", "ServerName 127.0.0.1", f"Listen 127.0.0.1:{port}", "PidFile pid", "ErrorLog errors"]
    own += ["DefaultRuntimeDir .", "CustomLog requests '%m %U'", "MaxKeepAliveRequests 0", f"Alias /{SHARE} {root}"]
    own += [f"User {USER}", f"Group {USER}"] * _IS_ROOT + [
        f"DocumentRoot {state}",
        "StartServers 2",
        "ThreadsPerChild 50",
    ]
    _write(state / "users", [f"{USER}:{{SHA}}{base64.b64encode(hashlib.sha1(PASSWORD.encode()).digest()).decode()}"])
    _write(state / "digests", [f"{USER}:office:{hashlib.md5(f'{USER}:office:{PASSWORD}'.encode()).hexdigest()}"])
    basic = ["AuthType Basic", "AuthName office", "AuthUserFile users", "Require valid-user"]
    config = _write(state / "httpd.conf", [*own, f"<Directory {root}>", "Dav On", *(lines or basic), "</Directory>"])
    server = ShareServer("dav", port, f"/{SHARE}/", state, {"login": f"{USER}:{PASSWORD}"})
    return [_program("apache2"), "-DFOREGROUND", "-f", config], server


_SERVERS = {"smb": _samba, "sftp": _openssh, "s3": _moto, "dav": _apache}
