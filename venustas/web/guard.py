"""Who may ask for what: Host names, origins, secret links, the study meant, and sizes."""

import asyncio
import hmac
import socket
from dataclasses import dataclass
from html import escape
from ipaddress import ip_address
from secrets import compare_digest, token_urlsafe

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .site import Site, link
from .studio import Studio

STUDY_HEADER = "venustas-study"
MAX_BODY_BYTES = 64_000  # the largest recipe's weights take a quarter of this; files come in pieces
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
# It carries its own style, since whoever is refused cannot load ours.
_REFUSAL = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Venustas</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<body style="margin: 18vh auto; max-width: 32rem; padding: 0 1.25rem; background: #161616;
 color: #e6e2da; font: 1.1rem/1.55 system-ui, sans-serif">
<h1 style="font: 1.7rem Georgia, serif">This page cannot be shown</h1><p>{}</p>{}</body></html>"""
_WAY_OUT = '<p><a href="/" style="color: #d3b274">Go to what is served here now</a></p>'
_REFUSAL_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
_EXPIRED = (
    "This link is wrong or has expired, as links do when the server is restarted. Ask whoever "
    "runs the server for the new one, and open it in this browser."
)


@dataclass(frozen=True)
class Keys:
    """The owner needs one too, since a tunnel or a proxy makes any visitor look local."""

    owner: str
    secret: str  # from which each study's key for guests is made

    @classmethod
    def new(cls) -> "Keys":
        return cls(token_urlsafe(18), token_urlsafe(18))

    def guest(self, study: str) -> str:
        """It opens the study with that token, and no other."""
        return f"{study}-{hmac.digest(self.secret.encode(), study.encode(), 'sha256')[:16].hex()}"

    def is_owners(self, key: str) -> bool:
        return compare_digest(key.encode(), self.owner.encode())

    def study_of(self, key: str) -> str | None:
        """The token of the study that a guest's key opens."""
        study = key.partition("-")[0]
        return study if compare_digest(key.encode(), self.guest(study).encode()) else None


class _Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self._status, self._reason = status, reason

    def answer_to(self, request: Request) -> Response:
        if not is_for_a_page(request):
            return PlainTextResponse(self._reason, self._status)
        headers = {"content-security-policy": _REFUSAL_POLICY}
        page = _REFUSAL.format(escape(self._reason), _WAY_OUT * (self._status == 409))
        return HTMLResponse(page, self._status, headers)


def is_for_a_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


class Guard:
    """Stands before every page, and sets `request.state.is_guest` and `.site`.

    No `keys` means no sharing.
    """

    def __init__(self, app: ASGIApp, keys: Keys | None, studio: Studio) -> None:
        self._app, self._keys, self._studio = app, keys, studio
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
                named = request.headers.get(STUDY_HEADER) or request.query_params.get("study")
                invited = self._invited_to(request, named)
                request.state.is_guest = invited is not None
                request.state.site = await self._site(request, named, invited)
                waiting.append({"type": "http.request", "body": await _body(request)})
        except _Refusal as refusal:
            answer = refusal.answer_to(request)
        return await answer(scope, replay, send_with_headers)

    def _check_origin(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        if not self._is_own(host[1:].partition("]")[0] if "]" in host else host.partition(":")[0]):
            raise _Refusal(
                403, "Open the very address that Venustas printed, or that you were sent."
            )
        # Another site may link to a page, but may not load anything or send anything.
        is_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
        is_foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        origin = request.headers.get("origin", f"http://{host}").lower()
        if origin.partition("://")[2] != host or (is_foreign and not is_link):
            raise _Refusal(403, "Requests from other sites are refused.")

    async def _site(self, request: Request, named: str | None, invited: str | None) -> Site | None:
        """A tab can outlast its server, and another folder's may then answer at the same address.

        So every write must name its study, and a read that names an unknown one is refused too.
        """
        studio, meant = self._studio, named or invited
        if named is not None or request.method in ("GET", "HEAD"):
            if meant is None or meant == studio.token:
                return None if meant else studio.current
            if site := studio.opened(meant) or await asyncio.to_thread(studio.find, meant):
                if invited is None and is_for_a_page(request):
                    studio.current = site
                return site
        raise _Refusal(
            409,
            "This page belongs to another study than those that are served here now. It will work "
            "again when that one is.",
        )

    def _is_own(self, name: str) -> bool:
        """Another site can point its own name at this machine, but cannot own a bare address."""
        try:
            return ip_address(name).is_loopback or self._keys is not None
        except ValueError:
            return name in self._names

    def _invited_to(self, request: Request, named: str | None) -> str | None:
        """The token of a guest's study, or None for the owner."""
        held = request.cookies.values()
        if self._keys is None or any(map(self._keys.is_owners, held)):
            return None
        invited = [study for study in map(self._keys.study_of, held) if study]
        if not invited or named not in (None, *invited):
            raise _Refusal(403, _EXPIRED)
        path = request.scope["path"]
        if path not in _GUEST_PATHS and not path.startswith("/static/"):
            raise _Refusal(403, "This link is for voting only.")
        return named or invited[-1]


def _admitted(request: Request, keys: Keys) -> Response:
    """Move the key into a cookie, so that it leaves the address bar."""
    key = request.query_params["key"]
    if not ((study := keys.study_of(key)) or keys.is_owners(key)):
        raise _Refusal(403, _EXPIRED)
    response = RedirectResponse(link("/", study=study), 303)
    # A browser shares cookies among a host's ports, on which other studies may be served.
    name = f"venustas-{study or 'owner'}-{request.scope['server'][1]}"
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
