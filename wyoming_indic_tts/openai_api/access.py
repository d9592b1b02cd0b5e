"""Who may use the routes: a program that has the key or, where there is none, one on this machine."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from aiohttp import web

from .errors import ApiError


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_access(request: web.BaseRequest, key: str | None, is_public: bool) -> bool:
    """Return whether the caller may know the household's own names, or raise if it may have nothing.

    A public route answers a caller that sends no key at all, as Open WebUI does for its lists.
    """
    # No page is served from here, so whatever a page sends comes from another site.
    if "Origin" in request.headers or request.headers.get("Sec-Fetch-Site", "none") != "none":
        raise ApiError("A web page may not use these routes. Call them from its server.", 403, "forbidden")
    if key and is_public and "Authorization" not in request.headers:
        return False
    if key:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(
            given.strip().encode(errors="replace"), key.encode()
        ):
            raise ApiError(
                "The key is wrong or missing. Send the server's HTTP key as a bearer token.",
                401,
                "invalid_api_key",
            )
    elif not is_loopback(_host_of(request)):
        # Another site can point its own name at this machine.
        raise ApiError(
            "Without a key, these routes answer only to localhost or a loopback address.", 403, "forbidden"
        )
    return True


def _host_of(request: web.BaseRequest) -> str:
    try:
        return urlsplit(f"//{request.headers.get('Host', 'localhost')}").hostname or ""
    except ValueError:
        return ""
