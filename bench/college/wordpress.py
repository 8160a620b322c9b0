"""The college on Debian's WordPress, with MariaDB."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from bench.college.posts import SITE_NAME, picture, posts
from bench.college.recording import PORT, ROOT, record
from bench.harness import servers, work

THEMES = {"wordpress-block": "twentytwentythree", "wordpress-classic": "twentytwentyone"}
_DATABASE_PORT = PORT + 1
_CONFIG = f"""<?php
define('DB_NAME', 'test'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
define('DB_HOST', '127.0.0.1:{_DATABASE_PORT}'); define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{ROOT[:-1]}'); define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
_INSTALL = f"""<?php
define('WP_INSTALLING', true);
function wp_mail() {{}}
require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn() => new WP_Error('offline', 'offline'));
wp_install('{SITE_NAME}', 'admin', 'admin@example.org', true);
update_option('permalink_structure', '/%postname%/');
update_option('blogdescription', 'News from the campus');
update_option('show_avatars', 0);
wp_delete_post(1, true); wp_delete_post(2, true);
"""
_FILL = """<?php
require 'wp-load.php'; require 'wp-admin/includes/taxonomy.php';
foreach (json_decode(stream_get_contents(STDIN)) as $post) {
    $login = sanitize_title($post->author);
    $author = username_exists($login) ?: wp_insert_user(
        ['user_login' => $login, 'user_pass' => wp_generate_password(), 'display_name' => $post->author]);
    $id = wp_insert_post([
        'post_title' => $post->title, 'post_name' => $post->slug, 'post_content' => $post->html,
        'post_status' => 'publish', 'post_date' => "$post->day 10:00:00", 'post_author' => $author,
        'post_category' => [wp_create_category($post->category)]]);
    wp_set_post_tags($id, $post->tags);
    foreach ($post->comments as $number => $text) wp_insert_comment([
        'comment_post_ID' => $id, 'comment_author' => 'A reader', 'comment_content' => $text,
        'comment_date' => date('Y-m-d H:i:s', strtotime("$post->day 12:00 +" . ($number + 9) . ' days'))]);
}
flush_rewrite_rules(false);
"""


def build(saved: Path) -> None:
    php = work.program("php", "php-cli php-mysql")
    mariadb = work.program("mariadbd", "mariadb-server")
    for theme in THEMES.values():
        if not Path("/usr/share/wordpress/wp-content/themes", theme).exists():
            raise SystemExit(f"WordPress is not installed; on Debian, run: apt-get install wordpress-theme-{theme}")
    with work.scratch() as scratch:
        root = scratch / "site"
        shutil.copytree("/usr/share/wordpress", root, ignore=shutil.ignore_patterns(".htaccess", "wp-config.php"))
        (root / "wp-config.php").write_text(_CONFIG)
        (root / "tower.png").write_bytes(picture())

        def run_php(program: str, given: str = "") -> None:
            (scratch / "step.php").write_text(program)
            subprocess.run([php, scratch / "step.php"], cwd=root, input=given, text=True, check=True)

        options = ["--no-defaults", f"--datadir={scratch}/data", *["--user=root"] * (os.geteuid() == 0)]
        subprocess.run(["mariadb-install-db", *options], check=True, capture_output=True)
        options += [f"--socket={scratch}/socket", f"--log-error={scratch}/log", "--skip-grant-tables"]
        with servers.listening(
            [mariadb, *options, "--bind-address=127.0.0.1", f"--port={_DATABASE_PORT}"], _DATABASE_PORT
        ):
            run_php(_INSTALL)
            run_php(_FILL, json.dumps([vars(post) | {"html": post.html("/tower.png")} for post in posts()]))
            with servers.listening([php, "-q", "-S", f"127.0.0.1:{PORT}", "-t", root], PORT):
                for name, theme in THEMES.items():
                    run_php(f"<?php require 'wp-load.php'; switch_theme('{theme}');")
                    urls = [f"{ROOT}{post.slug}/" for post in posts()]
                    record(saved / name, posts(), urls, skip=r"\?|wp-json|/feed/|wp-admin|wp-login|\.(css|js|woff2?)$")
