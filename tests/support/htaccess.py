"""The .htaccess files of a folder and of its subfolder `in`, with the files that Apache 2.4 then serves."""

_TOP, _INNER = ["tea.html", "tea.sql"], ["in/tea.html", "in/tea.sql"]
_ALL, _PAGES = _TOP + _INNER, ["tea.html", "in/tea.html"]
_LOGIN = 'AuthType Basic\nAuthName "The staff"\nAuthUserFile /dev/null\nRequire valid-user\n'
_BOTH_VERSIONS = (
    "<IfModule mod_authz_core.c>\nRequire all {}\n</IfModule>\n<IfModule !mod_authz_core.c>\n{}\n</IfModule>"
)
_REWRITE = "RewriteEngine On\n"

CASES = [
    ("# Require all denied\nOptions -Indexes", "", _ALL),
    (_LOGIN, "Options -Indexes", []),
    (_LOGIN, "Require all granted", _INNER),
    (_LOGIN, "Satisfy any\nAllow from all", _INNER),
    (_LOGIN, "AuthMerging And\nRequire all granted", []),
    (_LOGIN + "Order deny,allow\nDeny from all\nAllow from 10.0.0.0/8\nSatisfy any", "", []),
    ("", "REQUIRE \\\r\n  all denied\r\n", _TOP),
    ("Require ip 10.1", "Require ip 10.1\nRequire all granted", _INNER),
    ("<RequireAll>\nRequire all granted\nRequire not ip 10.1\n</RequireAll>", "", _ALL),
    ("<RequireAll>\nRequire all granted\nRequire ip 10.1\n</RequireAll>", "", []),
    ("Deny from all", "Require all granted", []),
    ("Deny from all", "Allow from all", _INNER),
    ("Order allow,deny\nAllow from all\nDeny from 10.1", "Order allow,deny", _TOP),
    ("Order allow,deny\nAllow from all\nDeny from all", "Order deny,allow\nAllow from all\nDeny from all", _INNER),
    ('<Files "*.sql">\nRequire all denied\n</Files>', "Require all granted", _PAGES),
    ('<FilesMatch "(?i)\\.(SQL|bak)$">\nDeny from all\n</FilesMatch>', "", _PAGES),
    ('Require all denied\n<Files ~ "\\.html$">\nRequire all granted\n</Files>', "", _PAGES),
    (_BOTH_VERSIONS.format("granted", "Deny from all"), _BOTH_VERSIONS.format("denied", "Allow from all"), _TOP),
    ("<IfVersion < 2.4>\nDeny from all\n</IfVersion>", "<IfVersion >= 2.3>\nRequire all denied\n</IfVersion>", _TOP),
    ("<LimitExcept GET>\nRequire all denied\n</LimitExcept>", "<Limit GET POST>\nRequire all denied\n</Limit>", _TOP),
    ("", "<If \"! -R '10.0.0.0/8'\">\nRequire all denied\n</If>", _TOP),
    ("RedirectMatch 404 \\.sql$", "", _PAGES),
    ("", "Redirect gone /", _TOP),
    (_REWRITE + "RewriteRule ^in/ - [F,L]", "", _TOP),
    (_REWRITE + "RewriteRule \\.html$ - [L]\nRewriteRule . - [R=404]", "", _PAGES),
    (_REWRITE + "RewriteCond %{HTTP_USER_AGENT} badbot [NC]\nRewriteRule . - [F]", "", _ALL),
    (_REWRITE + "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteRule . - [F]", "", _ALL),
    ("", _REWRITE + "RewriteCond %{REMOTE_ADDR} !^10\\.\nRewriteRule ^ - [F]", _TOP),
    (_REWRITE + "RewriteRule \\.sql$ - [F]", "RewriteRule ^old$ new", ["tea.html", *_INNER]),
]
