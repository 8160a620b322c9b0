"""How do tests and benchmarks start real FTP servers on loopback?

`.ci/install-ftp-servers` unpacks the three from Debian. Under root each server reads as another user, so that a folder
without permissions really is unreadable.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

SERVERS = ("pyftpdlib", "vsftpd", "proftpd", "pure-ftpd")
USER, PASSWORD = "reader", "s3cret-word"

_UNPACKED = Path(os.environ.get("SCOVA_FTP_SERVERS") or Path.home() / ".cache/scova/ftp-servers")
_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
_NOBODY = 65534

_PYFTPDLIB = """
import logging, os, sys
from pyftpdlib import authorizers, handlers, servers
import _strptime, encodings.idna, encodings.gbk
port, root, user, password, certificate, *options = sys.argv[1:]
logging.basicConfig(level=logging.CRITICAL)
Base = handlers.TLS_FTPHandler if certificate else handlers.FTPHandler
class Handler(Base):
    authorizer = authorizers.DummyAuthorizer()
    auth_failed_timeout = 0
    encoding = "gbk" if "gbk" in options else "utf8"
    certfile = certificate
    tls_control_required = tls_data_required = bool(certificate)
    proto_cmds = {name: it for name, it in Base.proto_cmds.items() if "no-" + name not in options}
Handler.authorizer.add_anonymous(root)
Handler.authorizer.add_user(user, password, root)
server = servers.FTPServer(("127.0.0.1", int(port)), Handler)
if hasattr(os, "geteuid") and os.geteuid() == 0:
    os.setuid(65534)
server.serve_forever()
"""


@dataclass(frozen=True)
class FtpServer:
    port: int
    login: str  # "user:password@", or nothing for an anonymous server

    @property
    def url(self) -> str:
        return f"ftp://127.0.0.1:{self.port}/"

    @property
    def source(self) -> str:
        return f"ftp://{self.login}127.0.0.1:{self.port}/"


def why_unavailable(name: str) -> str | None:
    if name != "pyftpdlib" and not (_UNPACKED / "usr/sbin" / name).exists():
        return f"{name} is not unpacked; run .ci/install-ftp-servers"
    return "pure-ftpd runs only as root" if name == "pure-ftpd" and not _IS_ROOT else None


@contextmanager
def public_folder() -> Iterator[Path]:
    """An empty folder that other users can reach, unlike pytest's own."""
    path = Path(tempfile.mkdtemp(prefix="scova-ftp-"))
    path.chmod(0o755)
    try:
        yield path
    finally:
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o755)
        shutil.rmtree(path)


def make_certificate(folder: Path) -> Path:
    """A self-signed certificate for 127.0.0.1 and its key, in one file."""
    path = folder / "server.pem"
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", *subject]
    path.write_bytes(subprocess.run([*request, "-keyout", "-"], check=True, capture_output=True).stdout)
    return path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def ftp_server(
    name: str, root: Path, options: Sequence[str] = (), *, port: int | None = None, certificate: Path | None = None
) -> Iterator[FtpServer]:
    """Serve `root`. `options` are the server's settings or arguments; pyftpdlib's are `no-COMMAND` and `gbk`."""
    port = port or free_port()
    libraries = os.pathsep.join(str(path) for path in _UNPACKED.glob("**/lib/*-linux-*"))
    with public_folder() as state:
        environment = os.environ | {"LD_LIBRARY_PATH": libraries, "TZ": "UTC"}
        command = _COMMANDS[name](port, root, state, options, certificate, environment)
        with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
            try:
                wait_for(port, process)
                yield FtpServer(port, "" if name in ("pyftpdlib", "vsftpd") else f"{USER}:{PASSWORD}@")
            finally:
                process.terminate()


def wait_for(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 30
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.01)
    raise RuntimeError(f"{process.args!r} did not start")


def _pyftpdlib(port, root, state, options, certificate, environment):
    return [sys.executable, "-c", _PYFTPDLIB, str(port), root, USER, PASSWORD, certificate or "", *options]


def _vsftpd(port, root, state, options, certificate, environment):
    (state / "empty").mkdir()
    lines = ["listen=YES", "listen_address=127.0.0.1", f"listen_port={port}", "seccomp_sandbox=NO"]
    lines += ["anonymous_enable=YES", f"anon_root={root}", "ftp_username=daemon", f"secure_chroot_dir={state}/empty"]
    lines += ["isolate=NO", "isolate_network=NO"] if _IS_ROOT else ["run_as_launching_user=YES"]
    if certificate:
        lines += ["ssl_enable=YES", "allow_anon_ssl=YES", "force_anon_data_ssl=YES", f"rsa_cert_file={certificate}"]
    (state / "vsftpd.conf").write_text("\n".join([*lines, *options, ""]))
    return [_UNPACKED / "usr/sbin/vsftpd", state / "vsftpd.conf"]


def _proftpd(port, root, state, options, certificate, environment):
    import grp
    import pwd

    user, group = (_NOBODY, _NOBODY) if _IS_ROOT else (os.getuid(), os.getgid())
    hashed = subprocess.run(["openssl", "passwd", "-6", PASSWORD], check=True, capture_output=True, text=True).stdout
    (state / "users").write_text(f"{USER}:{hashed.strip()}:{user}:{group}::{root}:/bin/sh\n")
    (state / "users").chmod(0o600)
    lines = ["ServerType standalone", "ServerName test", "DefaultAddress 127.0.0.1", "SocketBindTight on"]
    lines += [f"Port {port}", "UseIPv6 off", "UseReverseDNS off", "WtmpLog off", "TransferLog none", "DelayEngine off"]
    lines += [f"User {pwd.getpwuid(user).pw_name}", f"Group {grp.getgrgid(group).gr_name}", "DelayTable none"]
    lines += [f"PidFile {state}/pid", f"ScoreboardFile {state}/scoreboard", f"SystemLog {state}/log"]
    lines += [f"AuthUserFile {state}/users", "AuthOrder mod_auth_file.c", "RequireValidShell off"]
    lines += ["DefaultRoot ~"] if _IS_ROOT else []
    (state / "proftpd.conf").write_text("\n".join([*lines, *options, ""]))
    return [_UNPACKED / "usr/sbin/proftpd", "--nodaemon", "--quiet", "-S", "127.0.0.1", "-c", state / "proftpd.conf"]


def _pure_ftpd(port, root, state, options, certificate, environment):
    hashed = subprocess.run(["openssl", "passwd", "-6", PASSWORD], check=True, capture_output=True, text=True).stdout
    (state / "users").write_text(f"{USER}:{hashed.strip()}:{_NOBODY}:{_NOBODY}::{root}/./::::::::::::\n")
    make = [_UNPACKED / "usr/bin/pure-pw", "mkdb", state / "users.pdb", "-f", state / "users"]
    subprocess.run(make, check=True, env=environment)
    place = ["-S", f"127.0.0.1,{port}", "-g", state / "pid", "-l", f"puredb:{state}/users.pdb"]
    return [_UNPACKED / "usr/sbin/pure-ftpd", *place, "-H", "-E", "-f", "none", *options]


_COMMANDS = {"pyftpdlib": _pyftpdlib, "vsftpd": _vsftpd, "proftpd": _proftpd, "pure-ftpd": _pure_ftpd}
