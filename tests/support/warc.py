"""How does a test write a WARC file?"""

HOST = "https://archived.test"


def record(path, body=b"", *, status="200 OK", headers=(), day=1, media_type="text/html", host=HOST):
    body = body.encode() if isinstance(body, str) else body
    block = "\r\n".join([f"HTTP/1.1 {status}", f"Content-Type: {media_type}", *headers, "", ""]).encode() + body
    head = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: <{host}{path}>\r\nWARC-Record-ID: <x:{path}:{day}>\r\n"
        f"WARC-Date: 2024-01-{day:02}T00:00:00Z\r\nContent-Type: application/http; msgtype=response\r\n"
    )
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"
