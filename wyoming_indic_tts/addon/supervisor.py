"""The two things that the add-on asks of Home Assistant's Supervisor."""

import asyncio
import logging

import aiohttp

_LOGGER = logging.getLogger(__name__)

LONGEST_RETRY_SECONDS = 60


class Supervisor:
    def __init__(self, url: str, token: str) -> None:
        self._url = url.rstrip("/")
        self._token = token

    async def announce(self, uri: str) -> None:
        """Have Home Assistant offer this server to the user. Tries until the Supervisor accepts."""
        delay = 1
        while True:
            try:
                await self._post("/discovery", {"service": "wyoming", "config": {"uri": uri}})
            except ConnectionError as error:
                _LOGGER.warning("%s. Announcing the add-on again in %d s.", error, delay)
                await asyncio.sleep(delay)
                delay = min(2 * delay, LONGEST_RETRY_SECONDS)
            else:
                _LOGGER.info("Announced to Home Assistant as %s", uri)
                return

    async def clear_speech_cache(self) -> None:
        await self._post("/core/api/services/tts/clear_cache", {})

    async def _post(self, path: str, body: dict[str, object]) -> None:
        headers = {"Authorization": f"Bearer {self._token}"}
        try:
            async with aiohttp.request(
                "POST", self._url + path, json=body, headers=headers, timeout=aiohttp.ClientTimeout(30)
            ) as reply:
                status = reply.status
        except (aiohttp.ClientError, TimeoutError) as error:
            raise ConnectionError(
                f"The Supervisor did not answer {path} ({str(error) or 'timed out'})"
            ) from error
        if status != 200:
            raise ConnectionError(f"The Supervisor refused {path} (HTTP {status})")
