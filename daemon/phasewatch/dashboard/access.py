"""Access control: every local user, and every site open in the browser, can reach a loopback port."""

import hmac
import re
import socket

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_RESPONSE_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


class AccessMiddleware:
    """Checks Host, Origin and the token. It sets no cookie, because browsers share cookies between ports."""

    def __init__(self, app: ASGIApp, token: str, host: str) -> None:
        self._app, self._token = app, token.encode()
        self._is_wildcard = host in ("0.0.0.0", "::")
        self._hosts = {"localhost", "127.0.0.1", "[::1]", host.lower(), f"[{host}]"}  # any port, for SSH tunnels
        if self._is_wildcard:
            self._hosts |= {socket.gethostname().lower(), socket.getfqdn().lower()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_RESPONSE_HEADERS]
            await send(message)

        if not (reason := self._get_rejection_reason(HTTPConnection(scope))):
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(reason, 403)(scope, receive, send_with_headers)

    def _get_rejection_reason(self, request: HTTPConnection) -> str:
        host = request.headers.get("host", "").lower()
        hostname = re.sub(r":\d+$", "", host)
        is_ip_address = re.fullmatch(r"[\d.]+|\[[\da-f:]+\]", hostname)  # not subject to DNS rebinding
        if hostname not in self._hosts and not (self._is_wildcard and is_ip_address):
            return "The Host header is not allowed. Use localhost."
        if request.headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return "Cross-origin requests are not allowed."
        path = request.scope["path"]
        if request.scope["type"] == "http" and (path == "/proof" or path.startswith("/static/")):
            return ""
        token = request.query_params.get("token") or request.headers.get("authorization", "").removeprefix("Bearer ")
        if not hmac.compare_digest(token.encode(), self._token):
            return "The token is missing or invalid. Open the complete URL from the file dashboard.url."
        return ""
