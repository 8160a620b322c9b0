"""Which settings does a source take?

A row here is a typed field of `Source`, a flag, a key of scova.toml, a Python keyword and a field of the console's
form. It also needs a line in the reference of docs/settings.md, which a test prints, and its label in the console's
catalogues.
"""

from dataclasses import dataclass, fields

from scova.sources.settings import values
from scova.sources.settings.row import Flag, FormField, Setting, setting

_FETCHING = ("crawl", "check")


@dataclass(frozen=True, kw_only=True)
class SourceSettings:
    """In the order of the help and the form."""

    name: str | None = setting(
        None,
        values.source_name,
        Flag("--name", "TEXT", "What visitors see the source called."),
        FormField("top", "Name for visitors"),
        example="Library",
    )
    # Ends in "/".
    base_url: str | None = setting(
        None,
        values.base_url,
        Flag("--base-url", "URL", "Where a folder, share or listing is published.", (*_FETCHING, "serve")),
        FormField(
            "reading",
            "Published at",
            hint="For a folder, a share or a saved listing: the URL that its results should have.",
        ),
        example="https://docs.example.org/manual/",
    )
    contents: bool = setting(
        False,
        values.switch,
        Flag("--contents/--no-contents", None, "Read a file server's documents; on by itself except for FTP."),
        FormField(
            "files",
            "Read the documents on a file server",
            hint="Otherwise files are found by name. A new SMB, SFTP, S3 or WebDAV source starts with this on.",
        ),
    )
    # See patterns.Patterns.
    include: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--include", "PATTERN", "Read only URLs that match.", _FETCHING),
        FormField("reading", "Only these URLs"),
        example="/docs/*",
    )
    exclude: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--exclude", "PATTERN", "Skip URLs that match.", _FETCHING),
        FormField("reading", "Not these URLs"),
        example="*/print/*",
    )
    boost: tuple[str, ...] = setting(
        (),
        values.boosts,
        Flag("--boost", "PATTERN=FACTOR", "Rank URLs that match higher, or lower if below 1."),
        FormField(
            "results",
            "Boosts",
            hint="A URL pattern and a factor on each line. Above 1 ranks higher, and below 1 lower.",
        ),
        example="/archive/=0.5",
    )
    hosts: tuple[str, ...] = setting(
        (),
        values.hosts,
        Flag("--hosts", "HOST", "Also crawl this host, or *.example.org.", _FETCHING),
        FormField("reading", "More hosts"),
        example="*.example.org",
    )
    sitemaps: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--sitemap", "URL", "Also read this sitemap."),
        FormField("reading", "Sitemaps"),
        example="https://example.org/sitemap.xml",
    )
    keep: tuple[str, ...] = setting(
        (),
        values.selectors,
        Flag("--keep", "SELECTOR", "Always count this as content."),
        FormField("results", "Always content (CSS selectors)"),
        example="main",
    )
    drop: tuple[str, ...] = setting(
        (),
        values.selectors,
        Flag("--drop", "SELECTOR", "Never count this as content."),
        FormField("results", "Never content (CSS selectors)"),
        example=".related",
    )
    field: tuple[str, ...] = setting(
        (),
        values.own_fields,
        Flag("--field", "NAME=SELECTOR", "Add a facet and a filter, read from these elements."),
        FormField(
            "results",
            "Your own fields",
            hint="A name and a CSS selector on each line. Each name becomes a facet and a filter.",
        ),
        example="dept=.department",
    )
    ignore_parameters: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--ignore-parameter", "NAME", "Drop this query parameter from URLs."),
        FormField("reading", "URL parameters to ignore"),
        example="ref",
    )
    also_read: tuple[str, ...] = setting(
        (),
        values.file_types,
        Flag("--also-read", "EXTENSION", "Also read such files as text; `code` is all source code and settings."),
        FormField(
            "files",
            "Also read as text",
            hint="An extension on each line, or “code” for all source code and settings. They may hold passwords.",
        ),
        example="py",
    )
    ocr: str | None = setting(
        None,
        values.ocr_languages,
        Flag("--ocr", "LANGUAGES", "Read scans and images with Tesseract, as in eng+deu."),
        FormField("files", "Languages of scans (OCR)"),
        example="eng",
    )
    encoding: str | None = setting(
        None,
        values.encoding,
        Flag("--encoding", "NAME", "Overrule the declared or detected encoding."),
        FormField("files", "Encoding of file names"),
        example="gbk",
    )
    render: str = setting(
        "auto",
        values.render_mode,
        Flag("--render", "auto|always|never", "Run JavaScript for empty pages (auto), all, or none.", _FETCHING),
        FormField(
            "reading",
            "Run JavaScript",
            hint="With auto, only for pages that are empty without it.",
            choices=("auto", "always", "never"),
        ),
        example="never",
    )
    depth: int | None = setting(
        None,
        values.optional(values.whole(0)),
        Flag("--depth", "N", "Follow at most N links from the start page.", _FETCHING),
        FormField("limits", "Link depth"),
        example="3",
    )
    max_pages: int | None = setting(
        None,
        values.optional(values.whole(1)),
        Flag("--max-pages", "N", "Stop after N pages.", _FETCHING),
        FormField("limits", "Most pages"),
        example="500",
    )
    max_variants: int = setting(
        1000,
        values.whole(1),
        Flag("--max-variants", "N", "Cut a calendar at N URLs (1000)."),
        FormField("limits", "Most URLs in an endless series"),
        example="200",
    )
    rate: float | None = setting(
        None,
        values.optional(values.positive),
        Flag("--rate", "N", "At most N requests a second to a host.", _FETCHING),
        FormField("limits", "Requests a second"),
        example="2.5",
    )
    # None leaves it to the collector.
    connections: int | None = setting(
        None,
        values.optional(values.whole(1, 256)),
        Flag("--connections", "N", "At most N connections to a host.", _FETCHING),
        FormField("limits", "Connections"),
        example="4",
    )
    timeout_seconds: float = setting(
        30.0,
        values.positive,
        Flag("--timeout", "SECONDS", "How long to wait for an answer (30).", _FETCHING),
        FormField("limits", "Timeout in seconds"),
        example="90",
    )
    max_body_bytes: int = setting(
        64 << 20,
        values.size,
        Flag("--max-body-bytes", "SIZE", "Skip larger pages (64MB)."),
        FormField("limits", "Largest file in bytes"),
        example="200MB",
    )
    private: bool = setting(
        False,
        values.switch,
        Flag("--private/--public", None, "Keep it out of public results, as a login does."),
        FormField("top", "Private: never shown to visitors"),
    )
    groups: tuple[str, ...] = setting(
        (),
        values.groups,
        Flag("--groups", "A,B", "Make it private, and let these groups find it."),
        FormField(
            "access", "Groups that may find it", hint="This makes it private. * stands for everybody who has signed in."
        ),
        example="staff,board",
        is_audience=True,
    )
    permissions: tuple[str, ...] = setting(
        (),
        values.permissions,
        Flag(
            "--permissions",
            "SID=GROUP",
            "Follow each file's permissions on an SMB share, with this group for this SID.",
        ),
        FormField(
            "access",
            "SMB: follow each file’s permissions, with these groups",
            hint="A line for each group of the server: its SID, then = and the group of those who sign in.",
        ),
        example="S-1-5-21-7-8-9-1105=hr",
        is_audience=True,
    )
    login: str | None = setting(
        None,
        values.login,
        Flag("--login", "USER:PASSWORD", "A login for a site or a file server.", _FETCHING),
        FormField("access", "Login"),
        example="user:password",
        is_secret=True,
        is_login=True,
    )
    login_url: str | None = setting(
        None,
        values.web_address,
        Flag("--login-url", "URL", "The page with the form at which --login signs in.", _FETCHING),
        FormField("access", "Page with the sign-in form"),
        example="https://wiki.example.org/login",
        is_login=True,
    )
    cookie: str | None = setting(
        None,
        values.cookie,
        Flag("--cookie", "NAME=VALUE", "Send this cookie.", _FETCHING),
        FormField("access", "Cookie"),
        example="name=value",
        is_secret=True,
        is_login=True,
    )
    cookie_file: str | None = setting(
        None,
        values.existing_file,
        Flag("--cookie-file", "FILE", "Send the cookies that a browser exported.", _FETCHING),
        FormField("access", "Cookie file"),
        example="cookies.txt",
        is_login=True,
        is_path=True,
    )
    client_cert: str | None = setting(
        None,
        values.existing_file,
        Flag("--client-cert", "FILE", "Show this certificate (PEM, .p12 or .pfx).", _FETCHING),
        FormField("access", "Client certificate file"),
        example="search.p12",
        is_login=True,
        is_path=True,
    )
    client_key: str | None = setting(
        None,
        values.existing_file,
        Flag("--client-key", "FILE", "Its private key, if that is in another file.", _FETCHING),
        FormField("access", "Client key file"),
        example="search.key",
        is_login=True,
        is_path=True,
    )
    client_key_password: str | None = setting(
        None,
        values.line,
        Flag("--client-key-password", "TEXT", "The password of that key or .p12 file.", _FETCHING),
        FormField("access", "Password of the client key"),
        example="${KEY_PASSWORD}",
        is_secret=True,
    )
    safe_urls: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--safe-url", "PATTERN", "With a login, follow these though they seem to act.", _FETCHING),
        FormField(
            "access",
            "URLs that change nothing",
            hint="With a login, links that seem to delete or change something are not followed, except these.",
        ),
        example="/manual/commands/",
    )
    headers: tuple[str, ...] = setting(
        (),
        values.headers,
        Flag("--header", "'NAME: VALUE'", "Send this header.", _FETCHING),
        FormField("access", "Headers"),
        example="Authorization: Bearer ${TOKEN}",
        is_secret=True,
        is_login=True,
    )
    ssh_key: str | None = setting(
        None,
        values.existing_file,
        Flag("--ssh-key", "FILE", "Log in to an SFTP server with this private key."),
        FormField("files", "SFTP: private key file"),
        example="id_ed25519",
        is_path=True,
    )
    host_key: str | None = setting(
        None,
        values.fingerprint,
        Flag("--host-key", "FINGERPRINT", "Trust the SFTP server that has this key."),
        FormField("files", "SFTP: fingerprint of the host key"),
        example="SHA256:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU",
    )
    endpoint: str | None = setting(
        None,
        values.endpoint,
        Flag("--endpoint", "URL", "The S3 server, if it is not Amazon's."),
        FormField("files", "S3: server, if not Amazon’s"),
        example="https://s3.example.org/",
    )
    instance_role: bool = setting(
        False,
        values.switch,
        Flag("--instance-role/--no-instance-role", None, "Ask the cloud for this machine's S3 keys."),
        FormField("files", "S3: use this cloud machine’s role"),
        is_login=True,
    )
    proxy: str | None = setting(
        None,
        values.proxy,
        Flag("--proxy", "URL", "An HTTP proxy, or none; by default the environment's.", _FETCHING),
        FormField("network", "Proxy"),
        example="http://proxy.example.org:3128",
        is_secret=True,
    )
    ca_file: str | None = setting(
        None,
        values.existing_file,
        Flag("--ca-file", "FILE", "Also trust the authorities in this PEM file.", _FETCHING),
        FormField("network", "Certificate authority file"),
        example="authorities.pem",
        is_path=True,
    )
    user_agent: str | None = setting(
        None,
        values.line,
        Flag("--user-agent", "TEXT", "How to introduce the crawler.", _FETCHING),
        FormField("network", "User-Agent"),
        example="ExampleBot/1.0",
    )
    webhook: str | None = setting(
        None,
        values.webhook,
        Flag("--webhook", "URL", "Post here when the source starts or stops failing."),
        FormField("network", "Webhook", hint="A URL that is told when this source starts or stops failing."),
        example="https://chat.example.org/hooks/abc",
        is_secret=True,
    )
    retry_login: bool = setting(
        False,
        values.switch,
        Flag("--retry-login", None, "Try a refused password once more.", _FETCHING),
        form=None,
        is_for_one_run=True,
    )
    force: bool = setting(
        False,
        values.switch,
        Flag("--force", None, "Accept a large change that looks like an outage."),
        form=None,
        is_for_one_run=True,
    )


SETTINGS: dict[str, Setting] = {field.name: field.metadata["setting"] for field in fields(SourceSettings)}
LOGIN_SETTINGS = tuple(name for name, row in SETTINGS.items() if row.is_login)
AUDIENCE_SETTINGS = tuple(name for name, row in SETTINGS.items() if row.is_audience)
