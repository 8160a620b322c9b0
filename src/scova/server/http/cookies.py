"""Which cookies does the server set? No script can read them, and a visitor who never signs in gets none."""

from aiohttp import web

# In the place of a person's session, so that their next sign-in asks for the password again.
SIGNED_OUT = "signed-out"
_SIGNED_OUT_SECONDS = 90 * 24 * 3600


class OwnCookies:
    """Browsers share cookies among the ports of a host, so each name holds the port."""

    def __init__(self, port: int, public_url: str | None) -> None:
        self._is_https = (public_url or "").startswith("https:")
        self._path = "/" + (public_url or "///").split("/", 3)[3]
        # With this prefix, a neighbouring host under the same domain cannot plant one.
        prefix = "__Host-" if self._is_https and self._path == "/" else ""
        self.console = f"scova-{port}"
        self.person, self.browser = f"{prefix}scova-{port}-person", f"{prefix}scova-{port}-attempt"

    def set_console(self, request: web.Request, response: web.Response, session_id: str, seconds: float) -> None:
        """With no Path, the browser keeps it to the console's own folder, wherever a proxy or a tunnel has put that."""
        is_secure = self._is_https and request.headers.get("Origin", "https:").startswith("https:")
        cookie = f"{self.console}={session_id}; Max-Age={seconds:.0f}; HttpOnly; SameSite=Strict"
        response.headers.add("Set-Cookie", cookie + "; Secure" * is_secure)

    def set_person(self, response: web.Response, session_id: str) -> None:
        """A session's lasts until the browser is closed. If it outlives the session, the person is told of that."""
        self._set(response, self.person, session_id, _SIGNED_OUT_SECONDS if session_id == SIGNED_OUT else None)

    def set_browser(self, response: web.Response, value: str, seconds: int) -> None:
        self._set(response, self.browser, value, seconds)

    def _set(self, response: web.Response, name: str, value: str, seconds: int | None) -> None:
        """Lax, since the provider sends the browser back from another site, and links to results come from anywhere."""
        age = f"; Max-Age={seconds}" if seconds else ""
        cookie = f"{name}={value}; Path={self._path}{age}; HttpOnly; SameSite=Lax"
        response.headers.add("Set-Cookie", cookie + "; Secure" * self._is_https)
