"""The loaded engines: one worker each, replaced when lost and unloaded when idle or in the way."""

import logging
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from ...engines.base import Provider
from ...errors import ModelError, PlainError
from ...messages import Message
from ...models import machine
from ...settings import Settings
from . import messages as m
from .priority import Foreground
from .process import Worker, memory_of_large_workers

_LOGGER = logging.getLogger(__name__)

# After a load fails, requests go straight to the standby for this many times as long as it took to fail.
BACK_OFF_FACTOR = 5
LONGEST_BACK_OFF_SECONDS = 300
IDLE_SECONDS = 30 * 60


class Pool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workers: dict[str, tuple[Provider, Worker]] = {}
        self._failed_loads: dict[str, tuple[float, PlainError]] = {}
        self._in_use: dict[str, Callable[[], bool]] = {}
        self._last_used: dict[str, float] = {}
        self.speeds: dict[str, float] = {}  # each engine's latest real-time factor
        self.foreground = Foreground()

    def is_loaded(self, engine: str) -> bool:
        entry = self._workers.get(engine)
        return entry is not None and entry[1].is_alive

    def shortage(self, provider: Provider) -> Message | None:
        """Why a large engine does not fit in memory, even in place of the others, if it does not."""
        if not provider.is_large or self.is_loaded(provider.name):
            return None
        needed, room = provider.peak_memory(), machine.available_memory()
        if room < needed:
            room += memory_of_large_workers()
        return machine.lack_of_memory(provider.title, needed, room) if room < needed else None

    @contextmanager
    def using(self, provider: Provider, is_paused: Callable[[], bool]) -> Iterator[None]:
        """While its work is paused, an engine may still be unloaded to make room for another."""
        self._in_use[provider.name] = is_paused
        try:
            yield
        finally:
            del self._in_use[provider.name]
            self._last_used[provider.name] = time.monotonic()

    async def loaded(self, provider: Provider) -> Worker:
        if self.is_loaded(provider.name):
            return self._workers[provider.name][1]
        await self.unload(provider.name)
        until, failure = self._failed_loads.get(provider.name, (0.0, None))
        if failure and time.monotonic() < until:
            raise failure.with_traceback(None)
        if shortage := self.shortage(provider):
            raise ModelError(shortage)
        await self.make_room(provider)
        began = time.monotonic()
        worker = await Worker.start(provider, self._settings)
        try:
            await worker.run(m.Load())
        except BaseException as error:
            await worker.stop()
            if isinstance(error, PlainError):
                back_off = min(BACK_OFF_FACTOR * (time.monotonic() - began), LONGEST_BACK_OFF_SECONDS)
                self._failed_loads[provider.name] = (time.monotonic() + back_off, error)
            raise
        _LOGGER.debug("Loaded %s in %.1f s", provider.title, time.monotonic() - began)
        self._workers[provider.name] = (provider, worker)
        return worker

    def allow_loading(self, engine: str) -> None:
        """Let an engine whose files have just been mended try again at once."""
        self._failed_loads.pop(engine, None)

    async def make_room(self, newcomer: Provider) -> None:
        for provider, _ in list(self._workers.values()):
            is_paused = self._in_use.get(provider.name, lambda: True)
            can_go = provider.is_large and provider.name != newcomer.name and is_paused()
            if can_go and newcomer.is_large and machine.available_memory() < newcomer.peak_memory():
                _LOGGER.info(
                    "Unloading %s: %s does not fit beside it in memory", provider.title, newcomer.title
                )
                await self.unload(provider.name)

    async def unload_idle(self, keep: Collection[str]) -> None:
        """Unload the engines, but for those named, that have said nothing for `IDLE_SECONDS`."""
        for name, (provider, _) in list(self._workers.items()):
            is_idle = name not in self._in_use and time.monotonic() - self._last_used[name] >= IDLE_SECONDS
            if is_idle and name not in keep:
                _LOGGER.info(
                    "Unloading %s: it has not been used for %d minutes", provider.title, IDLE_SECONDS / 60
                )
                await self.unload(name)

    async def close(self) -> None:
        for engine in list(self._workers):
            await self.unload(engine)

    async def unload(self, engine: str) -> None:
        """Stop an engine's worker now. Its unfinished phrases begin again in a new one."""
        if entry := self._workers.pop(engine, None):
            await entry[1].stop()
