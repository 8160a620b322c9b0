"""Which file names say that a file is no document? Such a file is not even opened, unless the owner asks for it."""

import re


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Extensions of programs that a web server runs.
SERVER_SCRIPTS = _words("php asp aspx ashx jsp cgi cfm do action")
# Of source code, settings and keys, which often hold secrets.
CODE = SERVER_SCRIPTS + _words(
    """c h cc cpp cxx hpp hh cs fs vb vbs bas java kt kts scala groovy gradle clj go rs swift m mm d dart zig nim asm s
    f f90 for pas ada py pyw pyi pyx rb erb rake pl pm t lua r jl tcl el lisp scm hs ml ex exs erl sas sps inc phtml
    js mjs cjs jsx ts tsx vue svelte coffee css scss sass less map sh bash zsh ksh csh fish awk sed bat cmd ps1 psm1
    psd1 ahk sql dump pgsql mk cmake am ac m4 in spec patch diff po proto graphql j2 jinja tpl tmpl twig hbs ejs
    ini cfg cf conf cnf config rc env envrc properties prefs settings toml yaml yml json jsonl ndjson json5 jsonc xml
    xsd xsl xslt dtd plist reg inf manifest webmanifest lock tf tfvars tfstate hcl nix service desktop repo list sln
    csproj vbproj props pubxml publishsettings resx udl dsn ora rdp ovpn pcf mobileconfig kubeconfig ldif url webloc
    htaccess htpasswd htdigest netrc pgpass npmrc passwd password pass pw pwd secret secrets token credentials creds
    pem key crt cer csr ppk asc rss atom har sty cls"""
)
IMAGES = _words("png jpg jpeg tif tiff bmp gif webp")
# Of what holds no text that we can read.
OPAQUE = _words(
    """ico cur icns heic heif avif jp2 psd xcf ai eps ps dvi emf wmf raw cr2 cr3 nef arw dng dcm svg svgz indd cdr
    mp3 m4a aac wav flac ogg oga opus wma aif aiff mid mp4 m4v mov avi mkv webm wmv flv mpg mpeg mts ogv vob swf 3gp
    ttf otf ttc woff woff2 eot pfb exe dll sys msi msp cab so dylib o a lib obj pdb class pyc pyo wasm bin com lnk mo
    jar war ear apk aab ipa xpi crx whl egg gem nupkg vsix deb rpm dmg pkg appimage snap iso img vhd vhdx vmdk qcow2
    ova wim rar 7z zst br lz lz4 lzma z warc db sqlite sqlite3 mdb accdb mdf ldf dbf kdb kdbx p12 pfx jks keystore der
    gpg pgp sig p7s p7m pst ost one pub vsd vsdx mpp xps oxps xlsb pages numbers wpd wps djvu chm mobi azw3
    dwg dxf dgn rvt skp stl step stp iges blend fbx shp shx kmz npy npz pkl pickle h5 hdf5 nc mat rds rdata sav dta
    parquet avro pt onnx safetensors pcap torrent inv pf_meta pf_index pf_fragment pagefind tmp swp part crdownload"""
)

_CODE = frozenset(CODE)
_CODE_NAME = re.compile(
    r"(gnu)?makefile|(docker|container|jenkins|vagrant|gem|rake|proc|pip|caddy|just|brew|doxy|pod)file|build|workspace"
    r"|configure|(\w+[_-])?(config|credentials?|secrets?|tokens?|passw(or)?ds?|keys?)|g?shadow|sudoers|crontab|fstab"
    r"|(known_)?hosts|id_\w+|\w+rc|env|environment"
)


def is_old_copy_of_page(name: str) -> bool:
    """As editors leave them. It may say what its page no longer does."""
    return bool(re.search(r"\.[sx]?html?(~|[._-](bak|backup|old|orig|save))", name.lower()))


def is_code(name: str) -> bool:
    """For a name whose last extension says nothing: `Makefile`, `id_rsa`, `config.php.bak`, `settings.py~`."""
    first, *extensions = name.lower().rstrip("~").split(".")
    # A lone letter is more often an initial, as in "Letter to J.R. Smith".
    return bool(_CODE_NAME.fullmatch(first)) or any(len(it) > 1 and it in _CODE for it in extensions)
