"""Who may use the page. It has no login, so it goes by the peer's address and by what the browser says."""

import ipaddress
import socket
from collections.abc import Sequence
from urllib.parse import urlsplit

from aiohttp import web

from ..messages import Message

SUPERVISOR = ipaddress.ip_address("172.30.32.2")
_LOOPBACK = ("127.0.0.0/8", "::1")
# No public name server answers for these, so no other site can point one at this machine.
_PRIVATE_DOMAINS = (".localhost", ".local", ".home.arpa", ".internal")

RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; media-src blob:; object-src 'none'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'self'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, allowed: Sequence[str], own_host: str) -> None:
        self._networks = [ipaddress.ip_network(each, strict=False) for each in allowed or _LOOPBACK]
        self._names = {"localhost", own_host.lower(), socket.gethostname().lower()}

    def refusal(self, request: web.BaseRequest) -> Message | None:
        peer = _address(request.remote)
        if peer is None or not any(peer in network for network in self._networks):
            return Message(
                "page.not-open",
                "The page is not open to {peer}. Start the server with --web-allow {peer}.",
                peer=str(peer),
            )
        hosts = [request.headers.get("Host", "")]
        # Ingress passes on whatever name Home Assistant was reached by. It lets nothing through without
        # its session cookie, which a rebound name does not have. Any page can forge the header: not the peer.
        if peer == SUPERVISOR and "X-Ingress-Path" in request.headers:
            hosts.append(request.headers.get("X-Forwarded-Host", hosts[0]))
        elif not self._is_own(hosts[0]):
            return Message(
                "page.host-name",
                "The page does not answer to that host name. Use its IP address or its .local name.",
            )
        if _is_from_another_site(request, hosts):
            return Message("page.other-site", "Another site may not use this page.")
        return None

    def _is_own(self, host: str) -> bool:
        try:
            name = (urlsplit(f"//{host}").hostname or "").removesuffix(".")
        except ValueError:
            return False
        return name in self._names or name.endswith(_PRIVATE_DOMAINS) or _address(name) is not None


def _is_from_another_site(request: web.BaseRequest, hosts: Sequence[str]) -> bool:
    if request.method == "GET" and request.path == "/":
        return False  # a link may lead here; the empty page tells nothing, and cannot be framed
    # The browser's own verdict holds even behind a proxy that rewrites Host, but plain HTTP lacks it.
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.lower().partition("://")[2] not in (h.lower() for h in hosts)


def _address(text: str | None) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text or "")
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
