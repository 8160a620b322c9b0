"""How is a form with a file read, so that a file which is far too large still gets its own message?"""

from aiohttp import BodyPartReader, web

from scova.server.records.logos import MAX_LOGO_BYTES

_MAX_PARTS = 20


async def read_parts(request: web.Request, files: dict[str, bytes]) -> dict[str, str]:
    """The text fields; the files go into `files`. Each is cut one byte past the largest that any form takes.

    Raises ValueError if the form is malformed.
    """
    fields, parts = {}, await request.multipart()
    for _ in range(_MAX_PARTS):
        if not isinstance(part := await parts.next(), BodyPartReader):
            break
        data = b""
        while chunk := await part.read_chunk():  # to its end, or the browser would not show the answer
            data += chunk[: MAX_LOGO_BYTES + 1 - len(data)]
        if part.filename:
            files[part.name or ""] = data
        else:
            fields[part.name or ""] = data.decode(errors="replace")
    return fields
