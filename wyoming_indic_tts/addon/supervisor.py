"""Having the Supervisor offer the add-on to Home Assistant."""

import asyncio
import logging

import aiohttp

_LOGGER = logging.getLogger(__name__)

LONGEST_RETRY_SECONDS = 60


async def announce(supervisor_url: str, token: str, uri: str) -> None:
    """Try until the Supervisor accepts."""
    delay = 1
    while fault := await _post_discovery(supervisor_url, token, uri):
        _LOGGER.warning("%s. Announcing the add-on again in %d s.", fault, delay)
        await asyncio.sleep(delay)
        delay = min(2 * delay, LONGEST_RETRY_SECONDS)
    _LOGGER.info("Announced to Home Assistant as %s", uri)


async def _post_discovery(supervisor_url: str, token: str, uri: str) -> str | None:
    """Return what went wrong, if anything."""
    try:
        async with aiohttp.request(
            "POST",
            f"{supervisor_url}/discovery",
            json={"service": "wyoming", "config": {"uri": uri}},
            headers={"Authorization": f"Bearer {token}"},
            timeout=aiohttp.ClientTimeout(30),
        ) as reply:
            return None if reply.status == 200 else f"The Supervisor refused (HTTP {reply.status})"
    except (aiohttp.ClientError, TimeoutError) as error:
        return f"The Supervisor did not answer ({str(error) or 'timed out'})"
