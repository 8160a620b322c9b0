"""How does a test get a real nginx in front of the server?"""

import subprocess
from contextlib import contextmanager

from support.ftp_servers import make_certificate
from support.served import wait_until
from support.site import system_program


@contextmanager
def nginx(folder, port, locations, *, https=False):
    """`locations` is the inside of a server block."""
    listen = f"listen 127.0.0.1:{port};"
    if https:
        pem = make_certificate(folder)
        listen = f"listen 127.0.0.1:{port} ssl; ssl_certificate {pem}; ssl_certificate_key {pem};"
    temporary = "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {temporary} server {{ {listen}\n{locations}\n}} }}"
    )
    with subprocess.Popen([system_program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield
        finally:
            process.terminate()
