"""The loaded engines: one worker each, replaced when lost and unloaded when memory is short."""

import logging
import time

from ...engines.base import Provider
from ...errors import PlainError
from ...models import machine
from ...settings import Settings
from . import messages as m
from .process import Worker

_LOGGER = logging.getLogger(__name__)

# After a load fails, requests go straight to the standby for this many times as long as it took to fail.
REST_FACTOR = 5
LONGEST_REST_SECONDS = 300


class Pool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workers: dict[str, tuple[Provider, Worker]] = {}
        self._resting: dict[str, tuple[float, PlainError]] = {}
        self.in_use: set[str] = set()

    def is_loaded(self, engine: str) -> bool:
        return engine in self._workers and self._workers[engine][1].is_alive

    async def loaded(self, provider: Provider) -> Worker:
        if self.is_loaded(provider.name):
            return self._workers[provider.name][1]
        await self._unload(provider.name)
        until, failure = self._resting.get(provider.name, (0.0, None))
        if failure and time.monotonic() < until:
            raise failure.with_traceback(None)
        await self.make_room(provider)
        began = time.monotonic()
        worker = await Worker.start(provider, self._settings)
        try:
            await worker.run(m.Load())
        except BaseException as error:
            await worker.stop()
            if isinstance(error, PlainError):
                rest = min(REST_FACTOR * (time.monotonic() - began), LONGEST_REST_SECONDS)
                self._resting[provider.name] = (time.monotonic() + rest, error)
            raise
        _LOGGER.debug("Loaded %s in %.1f s", provider.title, time.monotonic() - began)
        self._workers[provider.name] = (provider, worker)
        return worker

    def forgive(self, engine: str) -> None:
        """Let an engine whose files have just been mended try again at once."""
        self._resting.pop(engine, None)

    async def make_room(self, newcomer: Provider) -> None:
        for provider, _ in list(self._workers.values()):
            can_go = provider.is_large and provider.name != newcomer.name and provider.name not in self.in_use
            if can_go and newcomer.is_large and machine.available_memory() < newcomer.memory_needed():
                _LOGGER.info(
                    "Unloading %s: %s does not fit beside it in memory", provider.title, newcomer.title
                )
                await self._unload(provider.name)

    async def close(self) -> None:
        for engine in list(self._workers):
            await self._unload(engine)

    async def _unload(self, engine: str) -> None:
        if entry := self._workers.pop(engine, None):
            await entry[1].stop()
