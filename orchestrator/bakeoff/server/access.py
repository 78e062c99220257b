"""Who may ask what. Every request passes here before its body is read."""

import hmac
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bakeoff.server.errors import refusal
from bakeoff.server.tokens import Tokens

SECURITY_HEADERS = {
    # Recharts and React set style attributes, which is all that 'unsafe-inline' allows here.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data:; font-src 'self'; connect-src 'self'; manifest-src 'self'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    """Without `needs_token`, the server is on loopback and trusts this machine's own requests."""

    tokens: Tokens
    needs_token: bool

    @property
    def cookie(self) -> tuple[str, str]:
        """Browsers send a cookie to every port of a host: so not the token, nor a common name."""
        proof = hmac.new(self.tokens.full.encode(), b"cookie", "sha256").hexdigest()
        return f"bakeoff_{proof[:8]}", proof[8:]

    def is_logged_in(self, request: Request) -> bool:
        name, proof = self.cookie
        return matches(request.cookies.get(name, ""), proof)

    def check(self, request: Request) -> None:
        path = request.scope["path"]
        guarded = path.startswith(("/api/", "/metrics"))
        self._check_site(request, guarded)
        if guarded and path != "/api/login":
            self._check_token(request, submits=(request.method, path) == ("POST", "/api/shared"))

    def _check_site(self, request: Request, guarded: bool) -> None:
        host = request.headers.get("host", "").lower()
        # A name that an attacker points at 127.0.0.1 (DNS rebinding) still arrives as that name.
        if not self.needs_token and not is_loopback(_hostname(host)):
            raise HTTPException(
                403,
                "This server answers only to localhost; for other names, "
                "start it with --require-token.",
            )
        origin = request.headers.get("origin")
        foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        # Images and links carry no Origin, but browsers still say where they come from.
        embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign or (guarded and embedded):
            raise HTTPException(
                403,
                "Requests from other sites are refused; use the dashboard. "
                "A proxy must pass on the Host header.",
            )

    def _check_token(self, request: Request, submits: bool) -> None:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if matches(bearer, self.tokens.full):
                return
            if not matches(bearer, self.tokens.sharing):
                raise wrong_token(submits)
            if not submits:
                raise HTTPException(
                    403, "A sharing token can only submit runs; `bakeoff token` shows the other."
                )
        elif (self.needs_token or _relayed(request)) and not self.is_logged_in(request):
            raise _unauthorized("This server needs its", submits)


class AccessMiddleware:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._app
        if scope["type"] == "http":
            try:
                self._access.check(Request(scope))
            except HTTPException as error:
                app = refusal(error.status_code, error.detail, error.headers)
        await app(scope, receive, send_secured)


def matches(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.strip().encode(), secret.encode())


def wrong_token(submits: bool = False) -> HTTPException:
    return _unauthorized("That is not this server's", submits)


def _unauthorized(opening: str, submits: bool) -> HTTPException:
    """Whoever only submits a run must not be sent for the token that may do everything."""
    token, option = ("sharing token", " --sharing") if submits else ("token", "")
    detail = f"{opening} {token}; `bakeoff token{option}` shows it there."
    return HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _hostname(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _relayed(request: Request) -> bool:
    """A proxy on this machine says that it speaks for another."""
    headers = request.headers
    hops = headers.getlist("x-forwarded-for") + headers.getlist("x-real-ip")
    addresses = [address.strip() for hop in hops for address in hop.split(",")]
    return "forwarded" in headers or not all(map(is_loopback, addresses))
