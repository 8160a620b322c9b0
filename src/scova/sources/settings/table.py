"""Which settings does a source take?

A row here is a typed field of `Source`, a flag, a key of scova.toml, a Python keyword and a field of the console's
form. It also needs a line in the reference of docs/settings.md, which a test prints.
"""

from dataclasses import dataclass, fields

from scova.sources.settings import values
from scova.sources.settings.row import Flag, FormField, Setting, setting, words

_FETCHING = ("crawl", "check")


@dataclass(frozen=True, kw_only=True)
class SourceSettings:
    """In the order of the help and the form."""

    name: str | None = setting(
        None,
        values.source_name,
        Flag("--name", "TEXT", "What visitors see the source called."),
        FormField(
            "top",
            words("Name for visitors", it="Nome per i visitatori", zh="向访客显示的名称", ja="訪問者に表示する名前"),
        ),
        example="Library",
    )
    # Ends in "/".
    base_url: str | None = setting(
        None,
        values.base_url,
        Flag("--base-url", "URL", "Where a folder, share or listing is published.", (*_FETCHING, "serve")),
        FormField(
            "reading",
            words("Published at", it="Pubblicata su", zh="发布地址", ja="公開先"),
            hint=words(
                "For a folder, a share or a saved listing: the URL that its results should have.",
                it="Per una cartella, una condivisione o un elenco salvato: l’URL che devono avere i risultati.",
                zh="用于文件夹、共享或已保存的列表：搜索结果应使用的网址。",
                ja="フォルダー、共有、保存した一覧の場合に、検索結果に使う URL です。",
            ),
        ),
        example="https://docs.example.org/manual/",
    )
    contents: bool = setting(
        False,
        values.switch,
        Flag("--contents/--no-contents", None, "Read a file server's documents; on by itself except for FTP."),
        FormField(
            "files",
            words(
                "Read the documents on a file server",
                it="Leggi i documenti di un file server",
                zh="读取文件服务器上的文档",
                ja="ファイルサーバーの文書を読み取る",
            ),
            hint=words(
                "Otherwise files are found by name. A new SMB, SFTP, S3 or WebDAV source starts with this on.",
                it="Altrimenti i file si trovano per nome. È già attivo per una nuova fonte SMB, SFTP, S3 o WebDAV.",
                zh="否则只能按名称查找文件。新的 SMB、SFTP、S3 或 WebDAV 来源默认开启此项。",
                ja="オフの場合は名前でのみ検索できます。新しい SMB、SFTP、S3、WebDAV のソースでは最初からオンです。",
            ),
        ),
    )
    # See patterns.Patterns.
    include: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--include", "PATTERN", "Read only URLs that match.", _FETCHING),
        FormField("reading", words("Only these URLs", it="Solo questi URL", zh="仅包含这些网址", ja="対象にする URL")),
        example="/docs/*",
    )
    exclude: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--exclude", "PATTERN", "Skip URLs that match.", _FETCHING),
        FormField("reading", words("Not these URLs", it="Non questi URL", zh="排除这些网址", ja="除外する URL")),
        example="*/print/*",
    )
    boost: tuple[str, ...] = setting(
        (),
        values.boosts,
        Flag("--boost", "PATTERN=FACTOR", "Rank URLs that match higher, or lower if below 1."),
        FormField(
            "results",
            words("Boosts", it="Pesi nei risultati", zh="排名权重", ja="順位の重み"),
            hint=words(
                "A URL pattern and a factor on each line. Above 1 ranks higher, and below 1 lower.",
                it="Uno schema di URL e un fattore per riga. Sopra 1 sale nei risultati, sotto 1 scende.",
                zh="每行一个网址模式和一个系数。大于 1 排名靠前，小于 1 排名靠后。",
                ja="1 行に URL パターンと係数を 1 つずつ書きます。1 より大きいと上位に、小さいと下位になります。",
            ),
        ),
        example="/archive/=0.5",
    )
    hosts: tuple[str, ...] = setting(
        (),
        values.hosts,
        Flag("--hosts", "HOST", "Also crawl this host, or *.example.org.", _FETCHING),
        FormField("reading", words("More hosts", it="Altri host", zh="其他主机", ja="追加のホスト")),
        example="*.example.org",
    )
    sitemaps: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--sitemap", "URL", "Also read this sitemap."),
        FormField("reading", words("Sitemaps", it="Sitemap", zh="站点地图", ja="サイトマップ")),
        example="https://example.org/sitemap.xml",
    )
    keep: tuple[str, ...] = setting(
        (),
        values.selectors,
        Flag("--keep", "SELECTOR", "Always count this as content."),
        FormField(
            "results",
            words(
                "Always content (CSS selectors)",
                it="Sempre contenuto (selettori CSS)",
                zh="始终视为正文（CSS 选择器）",
                ja="常に本文とする（CSS セレクター）",
            ),
        ),
        example="main",
    )
    drop: tuple[str, ...] = setting(
        (),
        values.selectors,
        Flag("--drop", "SELECTOR", "Never count this as content."),
        FormField(
            "results",
            words(
                "Never content (CSS selectors)",
                it="Mai contenuto (selettori CSS)",
                zh="不视为正文（CSS 选择器）",
                ja="本文としない（CSS セレクター）",
            ),
        ),
        example=".related",
    )
    field: tuple[str, ...] = setting(
        (),
        values.own_fields,
        Flag("--field", "NAME=SELECTOR", "Add a facet and a filter, read from these elements."),
        FormField(
            "results",
            words("Your own fields", it="Campi personalizzati", zh="自定义字段", ja="独自のフィールド"),
            hint=words(
                "A name and a CSS selector on each line. Each name becomes a facet and a filter.",
                it="Un nome e un selettore CSS per riga. Ogni nome diventa un filtro.",
                zh="每行一个名称和一个 CSS 选择器。每个名称都会成为一个筛选条件。",
                ja="1 行に名前と CSS セレクターを 1 つずつ書きます。名前ごとに絞り込みができます。",
            ),
        ),
        example="dept=.department",
    )
    ignore_parameters: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--ignore-parameter", "NAME", "Drop this query parameter from URLs."),
        FormField(
            "reading",
            words(
                "URL parameters to ignore",
                it="Parametri URL da ignorare",
                zh="忽略的网址参数",
                ja="無視する URL パラメーター",
            ),
        ),
        example="ref",
    )
    also_read: tuple[str, ...] = setting(
        (),
        values.file_types,
        Flag("--also-read", "EXTENSION", "Also read such files as text; `code` is all source code and settings."),
        FormField(
            "files",
            words("Also read as text", it="Leggi anche come testo", zh="同时作为文本读取", ja="テキストとして読む種類"),
            hint=words(
                "An extension on each line, or “code” for all source code and settings. They may hold passwords.",
                it="Un’estensione per riga, o “code” per codice sorgente e impostazioni. Possono contenere password.",
                zh="每行一个扩展名；“code”表示所有源代码和配置文件。其中可能含有密码。",
                ja="1 行に拡張子を 1 つ。「code」はソースコードと設定の全体です。パスワードを含む場合があります。",
            ),
        ),
        example="py",
    )
    ocr: str | None = setting(
        None,
        values.ocr_languages,
        Flag("--ocr", "LANGUAGES", "Read scans and images with Tesseract, as in eng+deu."),
        FormField(
            "files",
            words(
                "Languages of scans (OCR)",
                it="Lingue delle scansioni (OCR)",
                zh="扫描件语言（OCR）",
                ja="スキャンの言語（OCR）",
            ),
        ),
        example="eng",
    )
    encoding: str | None = setting(
        None,
        values.encoding,
        Flag("--encoding", "NAME", "Overrule the declared or detected encoding."),
        FormField(
            "files",
            words(
                "Encoding of file names", it="Codifica dei nomi di file", zh="文件名编码", ja="ファイル名の文字コード"
            ),
        ),
        example="gbk",
    )
    render: str = setting(
        "auto",
        values.render_mode,
        Flag("--render", "auto|always|never", "Run JavaScript for empty pages (auto), all, or none.", _FETCHING),
        FormField(
            "reading",
            words("Run JavaScript", it="Esegui JavaScript", zh="运行 JavaScript", ja="JavaScript の実行"),
            hint=words(
                "With auto, only for pages that are empty without it.",
                it="Con auto, solo per le pagine che altrimenti sono vuote.",
                zh="auto 只处理不运行脚本就没有内容的页面。",
                ja="auto では、実行しないと空になるページだけが対象です。",
            ),
            choices=("auto", "always", "never"),
        ),
        example="never",
    )
    depth: int | None = setting(
        None,
        values.optional(values.whole(0)),
        Flag("--depth", "N", "Follow at most N links from the start page.", _FETCHING),
        FormField("limits", words("Link depth", it="Profondità dei link", zh="链接深度", ja="リンクの深さ")),
        example="3",
    )
    max_pages: int | None = setting(
        None,
        values.optional(values.whole(1)),
        Flag("--max-pages", "N", "Stop after N pages.", _FETCHING),
        FormField("limits", words("Most pages", it="Numero massimo di pagine", zh="最多页面数", ja="最大ページ数")),
        example="500",
    )
    max_variants: int = setting(
        1000,
        values.whole(1),
        Flag("--max-variants", "N", "Cut a calendar at N URLs (1000)."),
        FormField(
            "limits",
            words(
                "Most URLs in an endless series",
                it="URL al massimo per serie infinita",
                zh="无限序列的最多网址数",
                ja="終わりのない系列の最大 URL 数",
            ),
        ),
        example="200",
    )
    rate: float | None = setting(
        None,
        values.optional(values.positive),
        Flag("--rate", "N", "At most N requests a second to a host.", _FETCHING),
        FormField(
            "limits", words("Requests a second", it="Richieste al secondo", zh="每秒请求数", ja="毎秒のリクエスト数")
        ),
        example="2.5",
    )
    # None leaves it to the collector.
    connections: int | None = setting(
        None,
        values.optional(values.whole(1, 256)),
        Flag("--connections", "N", "At most N connections to a host.", _FETCHING),
        FormField("limits", words("Connections", it="Connessioni", zh="连接数", ja="接続数")),
        example="4",
    )
    timeout_seconds: float = setting(
        30.0,
        values.positive,
        Flag("--timeout", "SECONDS", "How long to wait for an answer (30).", _FETCHING),
        FormField(
            "limits",
            words("Timeout in seconds", it="Attesa massima in secondi", zh="超时（秒）", ja="タイムアウト（秒）"),
        ),
        example="90",
    )
    max_body_bytes: int = setting(
        64 << 20,
        values.size,
        Flag("--max-body-bytes", "SIZE", "Skip larger pages (64MB)."),
        FormField(
            "limits",
            words(
                "Largest file in bytes",
                it="Dimensione massima in byte",
                zh="文件大小上限（字节）",
                ja="最大ファイルサイズ（バイト）",
            ),
        ),
        example="200MB",
    )
    private: bool = setting(
        False,
        values.switch,
        Flag("--private/--public", None, "Keep it out of public results, as a login does."),
        FormField(
            "top",
            words(
                "Private: never shown to visitors",
                it="Privata: mai mostrata ai visitatori",
                zh="私有：不向访客显示",
                ja="非公開：訪問者には表示しない",
            ),
        ),
    )
    groups: tuple[str, ...] = setting(
        (),
        values.groups,
        Flag("--groups", "A,B", "Make it private, and let these groups find it."),
        FormField(
            "access",
            words(
                "Groups that may find it",
                it="Gruppi che possono trovarla",
                zh="可以搜索它的组",
                ja="検索できるグループ",
            ),
            hint=words(
                "This makes it private. * stands for everybody who has signed in.",
                it="Così diventa privata. * indica chiunque abbia effettuato l’accesso.",
                zh="填写后此来源即为私有。* 表示所有已登录的人。",
                ja="指定すると非公開になります。* はログインしたすべての人を表します。",
            ),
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
            words(
                "SMB: follow each file’s permissions, with these groups",
                it="SMB: segui i permessi di ogni file, con questi gruppi",
                zh="SMB：遵循每个文件的权限，并使用这些组",
                ja="SMB：各ファイルのアクセス許可に従い、次のグループに対応させる",
            ),
            hint=words(
                "A line for each group of the server: its SID, then = and the group of those who sign in.",
                it="Una riga per ogni gruppo del server: il suo SID, poi = e il gruppo di chi accede.",
                zh="服务器的每个组占一行：先写 SID，再写 = 和登录者所属的组。",
                ja="サーバーのグループごとに 1 行：SID、=、ログインする人のグループの順に書きます。",
            ),
        ),
        example="S-1-5-21-7-8-9-1105=hr",
        is_audience=True,
    )
    login: str | None = setting(
        None,
        values.login,
        Flag("--login", "USER:PASSWORD", "A login for a site or a file server.", _FETCHING),
        FormField("access", words("Login", it="Credenziali", zh="账号和密码", ja="ログイン情報")),
        example="user:password",
        is_secret=True,
        is_login=True,
    )
    login_url: str | None = setting(
        None,
        values.web_address,
        Flag("--login-url", "URL", "The page with the form at which --login signs in.", _FETCHING),
        FormField(
            "access",
            words("Page with the sign-in form", it="Pagina di accesso", zh="登录页面", ja="ログインページ"),
        ),
        example="https://wiki.example.org/login",
        is_login=True,
    )
    cookie: str | None = setting(
        None,
        values.cookie,
        Flag("--cookie", "NAME=VALUE", "Send this cookie.", _FETCHING),
        FormField("access", words("Cookie", it="Cookie", zh="Cookie", ja="Cookie")),
        example="name=value",
        is_secret=True,
        is_login=True,
    )
    cookie_file: str | None = setting(
        None,
        values.existing_file,
        Flag("--cookie-file", "FILE", "Send the cookies that a browser exported.", _FETCHING),
        FormField("access", words("Cookie file", it="File dei cookie", zh="Cookie 文件", ja="Cookie ファイル")),
        example="cookies.txt",
        is_login=True,
        is_path=True,
    )
    client_cert: str | None = setting(
        None,
        values.existing_file,
        Flag("--client-cert", "FILE", "Show this certificate (PEM, .p12 or .pfx).", _FETCHING),
        FormField(
            "access",
            words(
                "Client certificate file",
                it="File del certificato client",
                zh="客户端证书文件",
                ja="クライアント証明書ファイル",
            ),
        ),
        example="search.p12",
        is_login=True,
        is_path=True,
    )
    client_key: str | None = setting(
        None,
        values.existing_file,
        Flag("--client-key", "FILE", "Its private key, if that is in another file.", _FETCHING),
        FormField(
            "access",
            words(
                "Client key file", it="File della chiave client", zh="客户端私钥文件", ja="クライアント秘密鍵ファイル"
            ),
        ),
        example="search.key",
        is_login=True,
        is_path=True,
    )
    client_key_password: str | None = setting(
        None,
        values.line,
        Flag("--client-key-password", "TEXT", "The password of that key or .p12 file.", _FETCHING),
        FormField(
            "access",
            words(
                "Password of the client key",
                it="Password della chiave client",
                zh="客户端私钥密码",
                ja="秘密鍵のパスワード",
            ),
        ),
        example="${KEY_PASSWORD}",
        is_secret=True,
    )
    safe_urls: tuple[str, ...] = setting(
        (),
        values.lines,
        Flag("--safe-url", "PATTERN", "With a login, follow these though they seem to act.", _FETCHING),
        FormField(
            "access",
            words(
                "URLs that change nothing",
                it="URL che non modificano nulla",
                zh="不会更改内容的网址",
                ja="何も変更しない URL",
            ),
            hint=words(
                "With a login, links that seem to delete or change something are not followed, except these.",
                it="Dopo l’accesso, i link che sembrano eliminare o modificare qualcosa sono ignorati, tranne questi.",
                zh="登录后，看似会删除或更改内容的链接不会被抓取，此处列出的除外。",
                ja="ログイン中は、削除や変更を行うように見えるリンクをたどりません。ここに書いたものは例外です。",
            ),
        ),
        example="/manual/commands/",
    )
    headers: tuple[str, ...] = setting(
        (),
        values.headers,
        Flag("--header", "'NAME: VALUE'", "Send this header.", _FETCHING),
        FormField("access", words("Headers", it="Intestazioni", zh="请求头", ja="ヘッダー")),
        example="Authorization: Bearer ${TOKEN}",
        is_secret=True,
        is_login=True,
    )
    ssh_key: str | None = setting(
        None,
        values.existing_file,
        Flag("--ssh-key", "FILE", "Log in to an SFTP server with this private key."),
        FormField(
            "files",
            words(
                "SFTP: private key file",
                it="SFTP: file della chiave privata",
                zh="SFTP：私钥文件",
                ja="SFTP：秘密鍵ファイル",
            ),
        ),
        example="id_ed25519",
        is_path=True,
    )
    host_key: str | None = setting(
        None,
        values.fingerprint,
        Flag("--host-key", "FINGERPRINT", "Trust the SFTP server that has this key."),
        FormField(
            "files",
            words(
                "SFTP: fingerprint of the host key",
                it="SFTP: impronta della chiave dell’host",
                zh="SFTP：主机密钥指纹",
                ja="SFTP：ホスト鍵のフィンガープリント",
            ),
        ),
        example="SHA256:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU",
    )
    endpoint: str | None = setting(
        None,
        values.endpoint,
        Flag("--endpoint", "URL", "The S3 server, if it is not Amazon's."),
        FormField(
            "files",
            words(
                "S3: server, if not Amazon’s",
                it="S3: server, se non è di Amazon",
                zh="S3：服务器（非 Amazon 时）",
                ja="S3：サーバー（Amazon 以外の場合）",
            ),
        ),
        example="https://s3.example.org/",
    )
    instance_role: bool = setting(
        False,
        values.switch,
        Flag("--instance-role/--no-instance-role", None, "Ask the cloud for this machine's S3 keys."),
        FormField(
            "files",
            words(
                "S3: use this cloud machine’s role",
                it="S3: usa il ruolo di questa macchina cloud",
                zh="S3：使用此云主机的角色",
                ja="S3：このクラウドマシンのロールを使う",
            ),
        ),
        is_login=True,
    )
    proxy: str | None = setting(
        None,
        values.proxy,
        Flag("--proxy", "URL", "An HTTP proxy, or none; by default the environment's.", _FETCHING),
        FormField("network", words("Proxy", it="Proxy", zh="代理", ja="プロキシ")),
        example="http://proxy.example.org:3128",
        is_secret=True,
    )
    ca_file: str | None = setting(
        None,
        values.existing_file,
        Flag("--ca-file", "FILE", "Also trust the authorities in this PEM file.", _FETCHING),
        FormField(
            "network",
            words(
                "Certificate authority file",
                it="File dell’autorità di certificazione",
                zh="CA 证书文件",
                ja="認証局の証明書ファイル",
            ),
        ),
        example="authorities.pem",
        is_path=True,
    )
    user_agent: str | None = setting(
        None,
        values.line,
        Flag("--user-agent", "TEXT", "How to introduce the crawler.", _FETCHING),
        FormField("network", words("User-Agent", it="User-Agent", zh="User-Agent", ja="User-Agent")),
        example="ExampleBot/1.0",
    )
    webhook: str | None = setting(
        None,
        values.webhook,
        Flag("--webhook", "URL", "Post here when the source starts or stops failing."),
        FormField(
            "network",
            words("Webhook", it="Webhook", zh="Webhook", ja="Webhook"),
            hint=words(
                "A URL that is told when this source starts or stops failing.",
                it="Un URL da avvisare quando questa fonte smette o riprende a funzionare.",
                zh="此来源开始出错或恢复正常时，会通知这个网址。",
                ja="このソースが失敗し始めたとき、または復旧したときに通知する URL です。",
            ),
        ),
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
