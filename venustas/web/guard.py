"""Who may ask for what: Host names, origins, secret links, the study meant, and sizes."""

import asyncio
import socket
from dataclasses import dataclass
from ipaddress import ip_address
from secrets import compare_digest, token_urlsafe

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

STUDY_HEADER = "venustas-study"
MAX_BODY_BYTES = 64_000  # the largest recipe's weights take a quarter of this
_BODY_SECONDS = 10
_COOKIE_SECONDS = 30 * 86400
_GUEST_PATHS = (
    "/",
    "/picture",
    "/enlarged",
    "/api/questions",
    "/api/votes",
    "/api/undo",
    "/api/progress",
)
_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


@dataclass(frozen=True)
class Keys:
    """The owner needs one too, since a tunnel or a proxy makes any visitor look local."""

    owner: str
    guest: str

    @classmethod
    def new(cls) -> "Keys":
        return cls(token_urlsafe(18), token_urlsafe(18))

    def role(self, key: str) -> str | None:
        roles = ("owner", self.owner), ("guest", self.guest)
        return next(
            (role for role, own in roles if compare_digest(key.encode(), own.encode())), None
        )


class _Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.response = PlainTextResponse(reason, status)


class Guard:
    """Stands before every page, and sets `request.state.is_guest`. No `keys` means no sharing."""

    def __init__(self, app: ASGIApp, keys: Keys | None, study: str) -> None:
        self._app, self._keys, self._study = app, keys, study
        name = socket.gethostname().lower()
        self._names = {"localhost"} | ({name, name.split(".")[0] + ".local"} if keys else set())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        request, answer = Request(scope, receive), self._app
        waiting: list[Message] = []
        try:
            self._check_origin(request)
            if self._keys and "key" in request.query_params:
                answer = _admitted(request, self._keys)
            else:
                self._check_study(request)
                request.state.is_guest = self._is_guest(request)
                waiting.append({"type": "http.request", "body": await _body(request)})
        except _Refusal as refusal:
            answer = refusal.response
        return await answer(scope, replay, send_with_headers)

    def _check_origin(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        if not self._is_own(host[1:].partition("]")[0] if "]" in host else host.partition(":")[0]):
            raise _Refusal(403, "Open the address that `venustas serve` printed.")
        # Another site may link to a page, but may not load anything or send anything.
        is_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
        is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        origin = request.headers.get("origin", f"http://{host}").lower()
        if origin.partition("://")[2] != host or (is_foreign and not is_link):
            raise _Refusal(403, "Requests from other sites are refused.")

    def _check_study(self, request: Request) -> None:
        """A tab can outlast its server, and another study's may then answer at the same address.

        So every write must name its study, and a read that names another is refused too.
        """
        is_read = request.method in ("GET", "HEAD")
        named = request.headers.get(STUDY_HEADER) or request.query_params.get("study")
        if named != self._study and not (is_read and named is None):
            raise _Refusal(
                409,
                "This page belongs to another study than the one that is served here now. "
                "Serve its study at this address again, or reload the page to change over.",
            )

    def _is_own(self, name: str) -> bool:
        """Another site can point its own name at this machine, but cannot own a bare address."""
        try:
            return ip_address(name).is_loopback or self._keys is not None
        except ValueError:
            return name in self._names

    def _is_guest(self, request: Request) -> bool:
        if self._keys is None:
            return False
        roles = {self._keys.role(key) for key in request.cookies.values()}
        if "owner" in roles:
            return False
        if "guest" not in roles:
            raise _Refusal(403, "Open the secret link that `venustas serve --share` last printed.")
        path = request.scope["path"]
        if path not in _GUEST_PATHS and not path.startswith("/static/"):
            raise _Refusal(403, "This link is for voting only.")
        return True


def _admitted(request: Request, keys: Keys) -> Response:
    """Move the key into a cookie, so that it leaves the address bar."""
    key, response = request.query_params["key"], RedirectResponse("/", 303)
    if (role := keys.role(key)) is None:
        raise _Refusal(403, "This link is wrong or has expired; ask for a new one.")
    # A browser shares cookies among a host's ports, on which other studies may be served.
    name = f"venustas-{role}-{request.scope['server'][1]}"
    response.set_cookie(name, key, _COOKIE_SECONDS, httponly=True, samesite="lax")
    return response


async def _body(request: Request) -> bytes:
    body = b""
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                if len(body := body + chunk) > MAX_BODY_BYTES:
                    raise _Refusal(413, f"A request may hold {MAX_BODY_BYTES:,} bytes at most.")
    except (TimeoutError, ClientDisconnect):
        raise _Refusal(408, "The request did not arrive whole.") from None
    return body
