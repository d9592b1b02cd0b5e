"""Getting voices ready (downloads, builds, clones, designs) in processes of their own."""

import asyncio
import logging
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from ..engines.base import Provider, Speaker, has_models
from ..errors import ModelError, PlainError, RequestError
from ..progress import Progress
from ..settings import Settings
from .workers import messages as m
from .workers.pool import Pool
from .workers.process import temporary_worker

_LOGGER = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 5
LONGEST_RETRY_SECONDS = 900
# A build or a design can take minutes of every core to fail, so the next waits this many times as long.
REST_FACTOR = 4
MOMENT_SECONDS = 6


@dataclass(frozen=True)
class _Errand:
    speaker: Speaker
    task: asyncio.Task[None]
    since: float


class VoiceSetup:
    def __init__(self, settings: Settings, pool: Pool, progress: Progress) -> None:
        self._settings = settings
        self._pool = pool
        self._progress = progress
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        # By what is missing, so that a hundred voices that lack one download share one series of tries.
        self._errands: dict[tuple[str, str], _Errand] = {}
        self._problems: dict[tuple[str, str], str] = {}
        self._steps: dict[str, m.Step] = {}

    @property
    def tasks(self) -> list[dict[str, Any]]:
        return [{"task": step.task, "done": step.done, "total": step.total} for step in self._steps.values()]

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(self._problems.values()))

    def is_working_on(self, provider: Provider) -> bool:
        return self._turns[provider.name].locked()

    def status(self, provider: Provider, speaker: Speaker, language: str) -> str | None:
        """Why this voice cannot speak now, if it cannot."""
        missing = provider.missing(speaker, language)
        if missing and (step := self._steps.get(provider.name)):
            return f"{missing} {step.task}: {step.done / max(1, step.total):.0%}."
        return missing and self._problems.get((provider.name, missing), missing)

    def start(self, provider: Provider, speaker: Speaker, language: str) -> None:
        """Set about whatever this voice lacks, and keep trying."""
        missing = provider.missing(speaker, language)
        if missing is None:
            return
        errand = (provider.name, missing)
        if errand not in self._errands:
            task = asyncio.create_task(self._persist(errand, provider, speaker, language))
            self._errands[errand] = _Errand(speaker, task, time.monotonic())
            # Not in the task itself, which may be cancelled before it has begun.
            task.add_done_callback(lambda _: self._forget(errand))

    async def provide(self, provider: Provider, speaker: Speaker, language: str) -> None:
        """Make one try, and wait for it."""
        if provider.missing(speaker, language) is None:
            return

        def note(step: m.Result) -> None:
            if isinstance(step, m.Step):
                self._steps[provider.name] = step
                self._progress(step.task, step.done, step.total)

        async with self._turns[provider.name]:
            if provider.missing(speaker, language) is None:
                return
            if has_models(provider, self._settings.models_dir):
                await self._pool.make_room(provider)
            try:
                async with temporary_worker(provider, self._settings) as worker:
                    await worker.run(m.Provide(speaker, language), note)
            finally:
                self._steps.pop(provider.name, None)
        if missing := provider.missing(speaker, language):
            raise ModelError(missing)
        self._pool.forgive(provider.name)
        _LOGGER.info("%s-%s is ready", language, speaker.name)

    async def allow_a_moment(
        self, provider: Provider, speaker: Speaker, language: str, most: float | None
    ) -> None:
        """Wait briefly for a voice that should be ready in a moment, since Home Assistant keeps a standby clip."""
        if not provider.capabilities.learns_quickly:
            return
        deadline = time.monotonic() + (MOMENT_SECONDS if most is None else most)
        while self.status(provider, speaker, language) and has_models(provider, self._settings.models_dir):
            since = [errand.since for (engine, _), errand in self._errands.items() if engine == provider.name]
            has_failed = any(engine == provider.name for engine, _ in self._problems)
            if has_failed or time.monotonic() > min(deadline, min(since, default=0) + MOMENT_SECONDS):
                return
            await asyncio.sleep(0.05)

    def give_up_on_all_but(self, household: set[Speaker]) -> None:
        for errand in self._errands.values():
            if errand.speaker.derived_dir and errand.speaker not in household:
                errand.task.cancel()

    async def close(self) -> None:
        tasks = [errand.task for errand in self._errands.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _persist(
        self, errand: tuple[str, str], provider: Provider, speaker: Speaker, language: str
    ) -> None:
        delay: float = FIRST_RETRY_SECONDS
        while True:
            began, only_computes = time.monotonic(), has_models(provider, self._settings.models_dir)
            try:
                await self.provide(provider, speaker, language)
                return
            except PlainError as error:
                # Trying again will not mend a recording, and a repeated message would bury the log.
                delay = LONGEST_RETRY_SECONDS if isinstance(error, RequestError) else delay
                if only_computes:
                    delay = max(delay, REST_FACTOR * (time.monotonic() - began))
                level = logging.DEBUG if self._problems.get(errand) == str(error) else logging.WARNING
                _LOGGER.log(level, "%s Trying again in %d s.", error, delay)
                self._problems[errand] = str(error)
            # Files copied in by hand end the problem without waiting for the next try.
            next_try = time.monotonic() + delay
            while time.monotonic() < next_try and provider.missing(speaker, language):
                await asyncio.sleep(FIRST_RETRY_SECONDS)
            delay = min(delay * 2, LONGEST_RETRY_SECONDS)

    def _forget(self, errand: tuple[str, str]) -> None:
        del self._errands[errand]
        self._problems.pop(errand, None)
