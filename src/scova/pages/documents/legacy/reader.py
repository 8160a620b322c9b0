"""Which program's document does this compound file hold?"""

from scova.pages.documents.legacy.compound import DAMAGE, Storage
from scova.pages.documents.writer import ClosedDocument, HtmlWriter, NoDocument, UnreadableDocument

# Office wraps a newer file that has a password, or whose rights are managed, in a compound file with such a stream.
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


def read_compound_file(body: bytes, writer: HtmlWriter) -> None:
    try:
        _read(Storage.open(body), writer)
    except (*DAMAGE, NoDocument) as error:
        if _ENCRYPTED_STREAM in body:
            raise ClosedDocument("it needs a password") from None
        if isinstance(error, NoDocument):
            raise
        raise UnreadableDocument(f"it is damaged or not an office file: {error}") from error


def _read(top: Storage, writer: HtmlWriter) -> None:
    if "\tdrmcontent" in top.entries:
        raise ClosedDocument("it is encrypted for chosen readers")
    top.give_properties(writer)
    if "worddocument" in top.entries:
        from scova.pages.documents.legacy.word import read_doc

        read_doc(top, writer)
    elif "workbook" in top.entries or "book" in top.entries:
        from scova.pages.documents.legacy.excel import read_xls

        read_xls(top.stream("workbook") or top.stream("book"), writer)
    elif "powerpoint document" in top.entries:
        from scova.pages.documents.legacy.powerpoint import read_ppt

        read_ppt(top.folder("pp97_dualstorage") if "pp97_dualstorage" in top.entries else top, writer)
    elif "__properties_version1.0" in top.entries:
        from scova.pages.documents.containers.outlook import read_message

        read_message(top, writer)
    else:
        raise NoDocument("it is of a kind that is not read")
