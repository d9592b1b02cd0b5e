"""Announcing the server by multicast DNS, so that Home Assistant on another machine finds it."""

import asyncio
import logging
import re
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

import psutil
from zeroconf import Error as ZeroconfError
from zeroconf import NonUniqueNameException
from zeroconf.asyncio import AsyncServiceInfo, AsyncZeroconf

from .. import PROGRAM
from ..errors import RequestError

_LOGGER = logging.getLogger(__name__)

SERVICE_TYPE = "_wyoming._tcp.local."
MDNS_GROUP = ("224.0.0.251", 5353)
LONGEST_NAME_BYTES = 63
# A board often starts before its network does, and its lease can change later.
RECHECK_SECONDS = 5


def default_name(hostname: str, port: int) -> str:
    """A name that survives restarts, since Home Assistant takes a new name for a new server."""
    machine = hostname.partition(".")[0]
    if re.fullmatch("[0-9a-f]{12}", machine):  # a container's id, which changes with every update
        return f"{PROGRAM}-{port}"
    return f"{PROGRAM}-{re.sub('[^A-Za-z0-9]', '-', machine)[:39]}-{port}"


@asynccontextmanager
async def announced(name: str, host: str, port: int) -> AsyncIterator[None]:
    """Announce the server that listens on `host` until the block ends. An empty name means the default."""
    name = name or default_name(socket.gethostname(), port)
    if len(name.encode()) > LONGEST_NAME_BYTES or re.search(r"[.\x00-\x1f\x7f]", name):
        raise RequestError(
            f"--zeroconf cannot use the name {name!r}: choose one of at most {LONGEST_NAME_BYTES} bytes "
            "with no full stop."
        )
    resolved = await asyncio.get_running_loop().getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
    bound = [ip_address(info[4][0]) for info in resolved]
    if all(address.is_loopback for address in bound):
        raise RequestError(
            f"--zeroconf would announce {host}, which no other machine can reach. "
            f"Add --uri tcp://0.0.0.0:{port}."
        )
    task = asyncio.create_task(_keep_announcing(name, bound, port))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


def _reachable(bound: list[IPv4Address | IPv6Address]) -> list[str]:
    """The addresses that other machines can use for a server bound to these."""
    found: list[IPv4Address | IPv6Address] = []
    for address in bound:
        found += _own_addresses(address.version) if address.is_unspecified else [address]
    return sorted({str(a) for a in found if not (a.is_loopback or a.is_link_local or a.is_unspecified)})


def _own_addresses(version: int) -> list[IPv4Address | IPv6Address]:
    family = socket.AF_INET if version == 4 else socket.AF_INET6
    if version == 4:
        # The routed address alone: Home Assistant tries just one, which must not be a container bridge's.
        with socket.socket(family, socket.SOCK_DGRAM) as probe, suppress(OSError):
            probe.connect(MDNS_GROUP)  # picks a route and sends nothing
            return [ip_address(probe.getsockname()[0])]
    interfaces = psutil.net_if_addrs().values()
    return [
        ip_address(entry.address) for entries in interfaces for entry in entries if entry.family == family
    ]


async def _keep_announcing(name: str, bound: list[IPv4Address | IPv6Address], port: int) -> None:
    """Discovery is a convenience, so its failures are logged and tried again while speech goes on."""
    reported = None
    while True:
        problem = None
        try:
            if addresses := _reachable(bound):
                await _announce_until_moved(name, bound, addresses, port)
            else:
                problem = "this machine has no network address yet"
        except NonUniqueNameException:
            problem = f"another server is called {name!r}; choose a name with --zeroconf NAME"
        except (OSError, RuntimeError, ZeroconfError) as error:
            problem = str(error) or type(error).__name__
        if problem and problem != reported:
            _LOGGER.warning("Not announced by zeroconf: %s.", problem)
        reported = problem
        if problem:
            await asyncio.sleep(RECHECK_SECONDS)


async def _announce_until_moved(
    name: str, bound: list[IPv4Address | IPv6Address], addresses: list[str], port: int
) -> None:
    service = AsyncServiceInfo(SERVICE_TYPE, f"{name}.{SERVICE_TYPE}", port, parsed_addresses=addresses)
    async with AsyncZeroconf(interfaces=addresses) as zeroconf:  # closing says goodbye to the network
        await (await zeroconf.async_register_service(service))
        _LOGGER.info("Announced by zeroconf as %s at %s", name, ", ".join(addresses))
        while _reachable(bound) == addresses:
            await asyncio.sleep(RECHECK_SECONDS)
