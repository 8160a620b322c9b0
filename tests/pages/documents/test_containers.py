"""What is read from archives, mail and books, and what is noted as unread? Every hidden word here is `secret`."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
from email.message import EmailMessage

import pytest
from support.documents import compound_file, docx, paragraph, with_password, words, zipped

from scova.pages.documents import kinds
from scova.pages.documents.choice import ReadingChoice
from scova.pages.documents.containers import archives, members
from scova.pages.documents.convert import to_html
from scova.pages.documents.findings import Findings
from scova.pages.documents.writer import ClosedDocument, NoDocument, UnreadableDocument

WORD = docx(paragraph("sencha"))


def read(name, body, **choice):
    """Its words, and the reason for each part that was not read."""
    findings = Findings(ReadingChoice(**choice))
    return words(name, body, findings), {part: reason for part, reason, _ in findings.unread}


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, body in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(body)
            archive.addfile(entry, io.BytesIO(body))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.zip", zipped),
        ("a.tar", tarred),
        ("a.tgz", lambda files: gzip.compress(tarred(files))),
        ("a.tar.bz2", lambda files: bz2.compress(tarred(files))),
        ("a.tar.xz", lambda files: lzma.compress(tarred(files), preset=0)),
    ],
)
def test_members_are_read_by_the_rules_for_any_file(name, pack):
    files = {"./d/a.docx": WORD, "b.ini": b"secret", "c.pdf": with_password("c.pdf"), "e.docx": b"PK\3\4"}
    files |= {".git/x.txt": b"secret", "secret.md": b"---\ndraft: true\n---\nsecret", "f.html": b"<p>tea<script>secret"}
    text, unread = read(name, pack(files))
    assert text == "d/a.docx sencha b.ini c.pdf e.docx f.html tea"
    assert unread == {"b.ini": "name-only", "c.pdf": "password", "e.docx": "unreadable", "secret.md": "noindex"}
    assert "b.ini secret" in read(name, pack(files), also_read=("ini",))[0]


def test_an_office_file_of_pictures_alone_is_noted():
    pictures = docx("<w:p><w:r><w:drawing/></w:r></w:p>")
    assert read("a.docx", pictures) == ("", {"": "name-only"})
    assert read("a.zip", zipped({"a.docx": pictures, "b.docx": WORD}))[1] == {"a.docx": "name-only"}


def test_a_template_of_styles_alone_is_not_damaged():
    def template(*listed):
        entries = "".join(f'<file-entry xmlns:m="urn:m" m:full-path="{name}"/>' for name in listed)
        return zipped({"META-INF/manifest.xml": f"<m>{entries}</m>", "styles.xml": "<s/>"})

    assert read("a.ott", template("styles.xml")) == ("", {"": "name-only"})
    with pytest.raises(UnreadableDocument, match=r"content\.xml is missing"):
        read("a.ott", template("styles.xml", "content.xml"))


def test_a_format_that_compresses_itself_is_asked_for_by_its_extension():
    body = gzip.compress(b"<?xml version='1.0'?> green tea")
    with pytest.raises(NoDocument, match="--also-read gnumeric reads it"):
        read("a.gnumeric", body)
    assert read("a.gnumeric", body, also_read=("gnumeric",))[0].endswith("green tea")


def test_one_compressed_file_is_read_as_that_file():
    assert words("a.txt.gz", gzip.compress(b"green tea")) == words("a.txt.gz", b"green tea") == "green tea"


@pytest.mark.parametrize(
    ("name", "codec"), [("Prüfung.bin", "cp850"), ("会议记录和年度报告.bin", "gbk"), ("é茶.bin", "utf-8")]
)
def test_a_zip_files_names_may_be_in_any_code_page(name, codec):
    stand_in = "x" * len(name.encode(codec))
    assert words("a.zip", zipped({stand_in: ""}).replace(stand_in.encode(), name.encode(codec))) == name


def test_depth_is_limited():
    body = zipped({"a.txt": "deepest"})
    for _ in range(members.MAX_DEPTH):
        assert "deepest" in words("a.zip", body)
        body = zipped({"a.zip": body})
    text, unread = read("a.zip", body)
    assert "deepest" not in text and list(unread.values()) == ["too-large"]


def test_what_comes_before_the_limit_of_members_is_kept(monkeypatch):
    monkeypatch.setattr(members, "MAX_MEMBERS", 2)
    assert read("a.zip", zipped({f"{it}.txt": "tea" for it in "abc"})) == ("a.txt tea b.txt tea", {"": "too-large"})


def test_inflated_size_is_limited_for_each_member_and_for_all(monkeypatch):
    monkeypatch.setattr(members, "MAX_MEMBER_BYTES", 6000)
    for module in (members, archives):
        monkeypatch.setattr(module, "MAX_INFLATED_BYTES", 9000)
    files = {"a.txt": b" " * 6001, "b.txt": b"tea".ljust(5000), "c.txt": b" " * 5000}
    assert read("a.zip", zipped(files)) == ("a.txt b.txt tea c.txt", {"a.txt": "too-large", "c.txt": "too-large"})
    text, unread = read("a.tgz", gzip.compress(tarred({"b.txt": b"tea", "c.bin": bytes(10**6), "d.txt": b"late"})))
    assert (text, unread[""]) == ("b.txt tea c.bin", "too-large")


def mail(subject, text="plain"):
    message = EmailMessage()
    message["From"], message["To"], message["Bcc"] = "Zoë <z@example.org>", "staff", "secret@example.org"
    message["Subject"], message["Date"], message["X-Spam"] = subject, "Wed, 31 Jan 2024 10:00:00 +0100", "secret"
    message.set_content(text)
    return message


def test_a_mail_is_read_with_its_attachments():
    message = mail("绿茶 order")
    message.add_alternative("<meta name=robots content=noindex><p>rich<div style='display:none'>secret", subtype="html")
    message.get_payload()[1].add_related(b"GIF89a", "image", "gif", cid="<logo>", disposition="inline")
    message.add_attachment(WORD, "application", "octet-stream", filename="Menü.docx")
    message.add_attachment("secret", filename="deploy.sh")
    message.add_attachment(mail("Earlier", "oolong"))
    people = "Zoë <z@example.org> staff"
    text, unread = read("a.eml", bytes(message))
    assert text == f"{people} rich Menü.docx sencha deploy.sh Earlier {people} oolong"
    assert unread == {"deploy.sh": "name-only"}
    html = to_html(bytes(message), kinds.MAIL, "https://example.org/a.eml")
    assert '<title>绿茶 order</title><meta name="author" content="Zoë"><meta name="date" content="2024-01-31">' in html


@pytest.mark.parametrize("charset", ["gb2312", "us-ascii", "x-nonsense"])
def test_a_mails_charset_may_be_wrong(charset):
    text = "朱镕基的会议记录和年度报告已经发给大家了"
    assert words("a.eml", f"Content-Type: text/plain; charset={charset}\n\n{text}".encode("gbk")) == text


def test_a_mailbox_leaves_out_its_deleted_messages():
    heads = ("Subject: One", "Subject: secret\nX-Mozilla-Status: 0009", "Subject: Three")
    body = "".join(f"From - Wed Jan 31 10:00:00 2024\n{head}\n\n>From here\n\n" for head in heads)
    assert words("Inbox", body.encode()) == "One From here Three From here"


def properties(texts, numbers=(), head_bytes=8):
    rows = b"".join(struct.pack("<HHIQ", 3, key, 0, value) for key, value in numbers)
    kinds_and_data = (
        (key, (0x102, it) if isinstance(it, bytes) else (0x1F, it.encode("utf-16-le"))) for key, it in texts
    )
    streams = {f"__substg1.0_{key:04X}{kind:04X}": data for key, (kind, data) in kinds_and_data}
    return streams | {"__properties_version1.0": bytes(head_bytes) + rows}


def test_an_outlook_message_is_read_with_its_attachments():
    # The first 7 bytes of the prelude, and then 7 plain ones.
    rich_text = struct.pack("<II4sI", 0, 14, b"LZFu", 0) + b"\x01\x00\x05par te}"
    inner = properties([(0x0037, "Earlier"), (0x1009, rich_text)], head_bytes=24)
    message = properties([(0x0C1A, "Zoë"), (0x1000, "绿茶")], head_bytes=32) | {
        "__recip_version1.0_#00000000": properties([(0x3001, "staff")], [(0x0C15, 1)]),
        "__recip_version1.0_#00000001": properties([(0x3001, "secret")], [(0x0C15, 3)]),
        "__attach_version1.0_#00000000": properties([(0x3707, "a.docx"), (0x3701, WORD)]),
        "__attach_version1.0_#00000001": properties([]) | {"__substg1.0_3701000D": inner},
    }
    assert words("a.msg", compound_file(message)) == "Zoë staff 绿茶 a.docx sencha Earlier te"


@pytest.mark.parametrize("subtype", ["ms-tnef", "octet-stream"])
def test_what_outlook_wraps_in_a_winmail_dat_is_read(subtype):
    def wrapped(*attributes):
        rows = (struct.pack("<BHHI", 1, key, 6, len(data)) + data + b"\0\0" for key, data in attributes)
        return b"\x78\x9f\x3e\x22\0\0" + b"".join(rows)

    def listed(key, kind, data):
        """After a property that has a name, and a list of two times."""
        before = struct.pack("<HH16xII6s2x4xHHI16x", 3, 0x8001, 1, 6, b"n\0o\0", 0x1040, 1, 2)
        return (
            struct.pack("<I", 3) + before + struct.pack("<HHII", kind, key, 1, len(data)) + data + bytes(-len(data) % 4)
        )

    word = [
        (0x9002, b""),
        (0x8010, b"LONGNA~1.DOC\0"),
        (0x800F, WORD),
        (0x9005, listed(0x3707, 0x1E, b"\xf7\xe0\xe9.docx")),
    ]
    inner = [(0x9002, b""), (0x8010, b"Earlier"), (0x9005, listed(0x3701, 0x0D, bytes(16) + wrapped((0x800C, b"uji"))))]
    mail = EmailMessage()
    mail["From"] = "office"
    mail.add_attachment(
        wrapped((0x9007, struct.pack("<II", 1251, 0)), *word, *inner), "application", subtype, filename="winmail.dat"
    )
    assert read("a.eml", bytes(mail)) == ("office winmail.dat чай.docx sencha Earlier uji", {})


def test_a_word_file_with_a_password_is_closed():
    with pytest.raises(ClosedDocument):
        words("a.doc", compound_file({"WordDocument": struct.pack("<6H", 0xA5EC, 193, 0, 0, 0, 0x0100)}))


def test_a_book_is_read_in_its_order():
    items = "".join(f'<item id="{it}" href="{it}%20.xhtml"/>' for it in "abc")
    contents = f'<p>{items}<item href="s.css" media-type="text/css"/><itemref idref="b"/><itemref idref="a"/></p>'
    parts = {"META-INF/container.xml": '<c><rootfile full-path="o/p.opf"/></c>', "o/p.opf": contents}
    parts |= {"o/a .xhtml": "<p>茶", "o/b .xhtml": "<p>green<p class=x>secret", "o/c .xhtml": "secret"}
    parts["o/s.css"] = ".x { display: none } @media print { p, .y { display: none } }"
    assert words("a.epub", zipped(parts)) == "green 茶"
    with pytest.raises(ClosedDocument):
        words("a.epub", zipped(parts | {"META-INF/encryption.xml": '<CipherReference URI="o/a%20.xhtml"/>'}))
