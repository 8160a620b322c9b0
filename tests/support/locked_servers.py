"""How does a test get real software that asks for a login: Apache, or a private MediaWiki?"""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.ftp_servers import free_port, wait_for
from support.site import system_program

USER, PASSWORD = "Search", "tè verde: 42&+"

_MODULES = Path("/usr/lib/apache2/modules")
_MEDIAWIKI = Path("/usr/share/mediawiki")
_PRIVATE = """
$wgPingback = false; $wgUseInstantCommons = false; $wgEnableEmail = false; $wgJobRunRate = 0;
$wgUsePathInfo = true; $wgArticlePath = '/index.php/$1'; $wgCacheDirectory = __DIR__ . '/cache';
$wgGroupPermissions['*']['read'] = $wgGroupPermissions['*']['edit'] = false;
"""


def _required(path):
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path} is not installed")
    return path


@contextmanager
def _running(command, port, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(port, process)
            yield
        finally:
            process.terminate()


@contextmanager
def apache(folder, lines, modules=(), environment=None):
    """Serves `folder/site`, which all may read, and gives its port. Problems are logged in `folder/errors`."""
    port, program = free_port(), system_program("apache2")
    names = ["mpm_event", "authn_core", "authn_file", "authz_core", "authz_user", "dir", *modules]
    own = [f"LoadModule {name}_module {_required(_MODULES / f'mod_{name}.so')}" for name in names]
    own += [f"Listen 127.0.0.1:{port}", "ServerName 127.0.0.1", f"ServerRoot {folder}", f"DefaultRuntimeDir {folder}"]
    own += ["PidFile pid", "ErrorLog errors", "DocumentRoot site", "StartServers 1"]
    own += ["User nobody", "Group nogroup"] if os.geteuid() == 0 else []
    (folder / "httpd.conf").write_text("\n".join([*own, *lines]) + "\n")
    with _running([program, "-DFOREGROUND", "-f", folder / "httpd.conf"], port, env=os.environ | (environment or {})):
        yield port


@contextmanager
def private_mediawiki(folder, pages, settings=""):
    """Gives its URL. `pages` are wikitext by title; USER is an administrator, who is shown every link that acts."""
    php, port, config = system_program("php"), free_port(), folder / "LocalSettings.php"
    (folder / "site").mkdir()
    (folder / "site/index.php").write_text(
        f"<?php define('MW_CONFIG_FILE', '{config}'); file_put_contents('{folder}/requests', "
        f"""$_SERVER['REQUEST_METHOD'] . ' ' . $_SERVER['REQUEST_URI'] . "\\n", FILE_APPEND);"""
        f" require '{_required(_MEDIAWIKI)}/index.php';"
    )

    def maintain(script, *arguments, given=""):
        command = [php, _MEDIAWIKI / "maintenance" / script, *arguments]
        subprocess.run(command, input=given, text=True, check=True, stdout=subprocess.DEVNULL)

    places = [f"--dbpath={folder}/data", f"--confpath={folder}", f"--server=http://127.0.0.1:{port}", "--scriptpath="]
    maintain("install.php", "--dbtype=sqlite", *places, f"--pass={PASSWORD}", "Staff Wiki", USER)
    config.write_text(config.read_text() + _PRIVATE + settings)
    for title, text in pages.items():
        maintain("edit.php", "--conf", config, title, given=text)
    command = [php, "-q", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", folder / "site"]
    with _running(command, port, stderr=subprocess.DEVNULL):
        yield f"http://127.0.0.1:{port}/"
