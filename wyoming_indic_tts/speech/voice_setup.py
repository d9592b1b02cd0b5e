"""Getting voices ready: one task for each requirement that is not met, run in a process of its own."""

import asyncio
import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from ..engines import engines_in_use, provider_class, provider_for, standby_chain
from ..engines.base import Provider, Speaker
from ..errors import ModelError, PlainError, RequestError
from ..messages import Message
from ..models import machine
from ..models.download import Download
from ..models.outlook import outlook
from ..models.requirements import GaveUp, Requirement, next_steps, unmet
from ..models.transfer import TransferFailed
from ..progress import Progress
from ..settings import DEFAULT_LANGUAGE, Settings
from .engine_status import EngineStatus, engine_status
from .setup_task import SetupTask, WantedVoice
from .workers import messages as m
from .workers.pool import Pool
from .workers.process import temporary_worker

_LOGGER = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 5
LONGEST_RETRY_SECONDS = 900
# A build or a design can take minutes of every core to fail, so the next waits this many times as long.
REST_FACTOR = 4
MOMENT_SECONDS = 6
# A download mends its own connection, so one that stands still for this long is a process that is stuck.
FROZEN_SECONDS = 120
WATCH_SECONDS = 1
SECONDS_BETWEEN_REPAIRS = 30


class VoiceSetup:
    def __init__(self, settings: Settings, pool: Pool, progress: Progress) -> None:
        self._settings = settings
        self._pool = pool
        self._progress = progress
        # Each engine downloads one thing and computes one thing at a time.
        self._turns: defaultdict[tuple[str, bool], asyncio.Lock] = defaultdict(asyncio.Lock)
        # By requirement, so that a hundred voices that lack one download share one series of tries.
        self._tasks: dict[str, SetupTask] = {}
        # Each is called with the name of an engine whose audio may have come from damaged files.
        self.on_damage: list[Callable[[str], None]] = []
        self._asked_for: dict[str, Provider] = {}  # the engines of the voices that were started
        self._told: set[tuple[str, bool]] = (
            set()
        )  # each outlook that was logged: its engine, and whether that fits
        self._next_repair = 0.0

    # Questions, which change nothing, and may be asked from any thread

    @property
    def tasks(self) -> list[dict[str, Any]]:
        steps = [task.step for task in list(self._tasks.values())]
        return [{"task": step.task, "done": step.done, "total": step.total} for step in steps if step]

    @property
    def problems(self) -> list[str]:
        tasks = list(self._tasks.values())
        return list(dict.fromkeys(t.problem for t in tasks if t.problem and t.is_wanted()))

    def is_working_on(self, provider: Provider) -> bool:
        """Whether it is building or designing, and so has a model in memory."""
        return self._turns[provider.name, False].locked()

    def status(self, provider: Provider, speaker: Speaker, language: str) -> str | None:
        """Why this voice cannot speak now, if it cannot."""
        steps = next_steps(provider.requirements(speaker, language))
        if shortage := self._shortage(provider, steps):
            return shortage
        for requirement in steps:
            task = self._tasks.get(requirement.key)
            if task and (step := task.step):
                share = f"{step.done / max(1, step.total):.0%}"
                return Message(
                    "setup.under_way",
                    "{lack} {task}: {share}.",
                    lack=requirement.lack(),
                    task=step.task,
                    share=share,
                )
            return (task and task.problem) or requirement.lack()
        return None

    def engine_status(self, provider: Provider) -> EngineStatus:
        tasks = [task for task in list(self._tasks.values()) if task.requirement.engine == provider.name]
        return engine_status(provider, tasks, self._pool.shortage(provider), provider.name in self._asked_for)

    def outlook(self) -> list[Message]:
        """What this machine will do with the first large engine that was asked for, once that is known."""
        provider = next((each for each in list(self._asked_for.values()) if each.is_large), None)
        return self._outlook(provider) if provider else []

    def _outlook(self, provider: Provider) -> list[Message]:
        standby = next((provider_class(name).title for name in standby_chain(self._settings.standby)), None)
        if self._pool.shortage(provider):
            return [outlook(provider.title, None, standby)]
        if (speed := self._pool.speeds.get(provider.name)) is None:
            return []
        sentence = outlook(provider.title, speed, None if self._settings.max_wait == math.inf else standby)
        return [sentence, *filter(None, [machine.cpu_type_hint()])]

    def _shortage(self, provider: Provider, steps: Sequence[Requirement]) -> Message | None:
        """A voice may also need another engine to design it."""
        others = (
            provider_for(name, self._settings) for name in {step.engine for step in steps} - {provider.name}
        )
        return next(filter(None, map(self._pool.shortage, (provider, *others))), None)

    async def allow_a_moment(
        self, provider: Provider, speaker: Speaker, language: str, most: float | None
    ) -> None:
        """Wait briefly for a voice that should be ready in a moment, since Home Assistant keeps a standby clip."""
        if not provider.capabilities.learns_quickly:
            return
        deadline = time.monotonic() + (MOMENT_SECONDS if most is None else most)
        while lacking := unmet(provider.requirements(speaker, language)):
            tasks = [self._tasks[r.key] for r in lacking if r.key in self._tasks]
            since = min((task.since for task in tasks), default=0)
            if (
                any(isinstance(r, Download) or r.engine != provider.name for r in lacking)
                or next_steps(provider.engine_requirements())
                or any(task.problem for task in tasks)
                or time.monotonic() > min(deadline, since + MOMENT_SECONDS)
            ):
                return
            await asyncio.sleep(0.05)

    # Actions

    def start(self, provider: Provider, speaker: Speaker, language: str) -> None:
        """Set about whatever this voice lacks, and keep trying."""
        self._asked_for.setdefault(provider.name, provider)
        self._forget_finished()
        self._start(WantedVoice(provider, speaker, language))
        if time.monotonic() >= self._next_repair:
            self._next_repair = time.monotonic() + SECONDS_BETWEEN_REPAIRS
            for name in engines_in_use(self._settings):
                for repair in _repair_of(provider_for(name, self._settings)):
                    self._start(repair)

    async def provide(
        self, provider: Provider, speaker: Speaker, language: str, may_download: bool = True
    ) -> None:
        """Make one try at all that this voice lacks, and wait for it."""
        await self._provide(WantedVoice(provider, speaker, language), may_download)

    async def repair(self, provider: Provider) -> None:
        """Make one try at fetching this engine's damaged files again, and wait for it."""
        for repair in _repair_of(provider):
            await self._provide(repair, may_download=True)

    def retry(self, provider: Provider, speaker: Speaker | None = None, language: str | None = None) -> None:
        """Try again now all that has failed for this engine, and set about a voice, by default its first."""
        self._next_repair = 0
        for task in list(self._tasks.values()):
            if task.requirement.engine == provider.name and (task.problem or task.is_stalled):
                task.has_given_up, task.problem = False, None
                task.woken.set()
                for voice in list(task.voices):
                    self._start(voice)
        wanted = language or (self._settings.languages or (DEFAULT_LANGUAGE,))[0]
        speakers = [speaker] if speaker else provider.speakers()
        if chosen := min(speakers, key=lambda each: wanted not in each.languages, default=None):
            self.start(provider, chosen, wanted if wanted in chosen.languages else chosen.languages[0])

    def give_up_on_all_but(self, household: set[Speaker]) -> None:
        for task in list(self._tasks.values()):
            gone = {v for v in task.voices if v.speaker.derived_dir and v.speaker not in household}
            task.voices -= gone
            task.started_for -= gone
            if task.persisting and not task.started_for:
                task.persisting.cancel()
            if not task.voices:
                del self._tasks[task.requirement.key]

    async def close(self) -> None:
        running = [task.persisting for task in self._tasks.values() if task.persisting]
        for each in running:
            each.cancel()
        await asyncio.gather(*running, return_exceptions=True)

    def _start(self, voice: WantedVoice) -> None:
        steps = voice.next_steps()
        shortage = self._shortage(voice.provider, steps)
        if voice.provider.is_large and not voice.is_repair:
            self._tell_outlook(voice.provider, shortage)
        for requirement in [] if shortage else steps:
            task = self._task_for(requirement, voice)
            task.started_for.add(voice)
            if not task.is_persisting and not task.has_given_up:
                task.persisting = asyncio.create_task(self._persist(task))

    def _tell_outlook(self, provider: Provider, shortage: Message | None) -> None:
        if (told := (provider.name, not shortage)) in self._told:
            return
        if shortage:
            self._told.add(told)
            _LOGGER.warning("%s", " ".join([*self._outlook(provider)[:1], shortage]))
        elif sentences := self._outlook(provider):
            self._told.add(told)
            _LOGGER.info("%s", " ".join(sentences))

    async def _provide(self, voice: WantedVoice, may_download: bool) -> None:
        while True:
            steps = voice.next_steps()
            if shortage := self._shortage(voice.provider, steps):
                raise ModelError(shortage)
            if not steps:
                return
            if not may_download and isinstance(steps[0], Download):
                raise ModelError(steps[0].lack())
            await self._try(self._task_for(steps[0], voice))
            self._forget_finished()

    def _task_for(self, requirement: Requirement, voice: WantedVoice) -> SetupTask:
        if requirement.key not in self._tasks:
            self._tasks[requirement.key] = SetupTask(requirement)
        self._tasks[requirement.key].voices.add(voice)
        return self._tasks[requirement.key]

    def _forget_finished(self) -> None:
        self._tasks = {
            key: t for key, t in self._tasks.items() if t.is_persisting or t.is_running or t.is_wanted()
        }

    async def _persist(self, task: SetupTask) -> None:
        delay: float = 0
        while (voice := task.voice_in_need()) and not task.has_given_up:
            if self._shortage(voice.provider, voice.next_steps()):
                task.problem = None  # the shortage is now the reason
                break
            earlier = task.problem
            try:
                await self._try(task)
            except GaveUp as error:
                _LOGGER.warning("%s", error)
            except PlainError as error:
                delay = _back_off(task, error, delay)
                # A repeated message would bury the log.
                level = logging.DEBUG if earlier == str(error) else logging.WARNING
                _LOGGER.log(level, "%s Trying again in %d s.", error, delay)
                await self._rest(task, delay)
        task.persisting = None
        for voice in list(task.started_for):
            self._start(voice)

    @staticmethod
    async def _rest(task: SetupTask, seconds: float) -> None:
        task.retry_at = deadline = time.monotonic() + seconds
        # Files copied in by hand end the problem without waiting for the next try.
        while not task.woken.is_set() and (left := deadline - time.monotonic()) > 0 and task.is_wanted():
            with suppress(TimeoutError):
                async with asyncio.timeout(min(left, FIRST_RETRY_SECONDS)):
                    await task.woken.wait()
        task.retry_at = None

    async def _try(self, task: SetupTask) -> None:
        requirement = task.requirement
        is_in_use = not all(voice.is_repair for voice in task.voices)
        if requirement.state() == "damaged" and is_in_use and not task.has_told_of_damage:
            task.has_told_of_damage = True
            await self._pool.unload(requirement.engine)
            for tell in self.on_damage:
                tell(requirement.engine)
        async with self._turns[requirement.engine, isinstance(requirement, Download)]:
            if task.has_given_up:
                raise GaveUp(task.problem)
            if (voice := task.voice_in_need()) is None:
                return
            before = requirement.state()
            try:
                with task.running():
                    await self._run(task, voice)
                if requirement.state() == before and task.is_wanted():
                    raise ModelError(requirement.lack())
            except PlainError as error:
                task.problem, task.has_given_up = str(error), isinstance(error, GaveUp)
                raise
        task.problem = None
        if before != "unchecked" and any(
            r.key == requirement.key for r in voice.provider.engine_requirements()
        ):
            await self._pool.unload(requirement.engine)
            # Whatever made it give up may have been in the files that are now replaced.
            for other in self._tasks.values():
                other.has_given_up &= other.requirement.engine != requirement.engine
        self._pool.allow_loading(requirement.engine)
        if not voice.is_repair and not voice.next_steps():
            _LOGGER.info("%s-%s is ready", voice.language, voice.speaker.name)

    async def _run(self, task: SetupTask, voice: WantedVoice) -> None:
        requirement = task.requirement

        def note(step: m.Result) -> None:
            if isinstance(step, m.Step):
                task.note(step)
                self._progress(step.task, step.done, step.total)

        if not isinstance(requirement, Download):
            await self._pool.make_room(provider_for(requirement.engine, self._settings))
        order = m.Provide(voice.speaker, voice.language, requirement.key)
        async with temporary_worker(voice.provider, self._settings) as worker:
            work = asyncio.create_task(worker.run(order, note))
            try:
                while not (await asyncio.wait([work], timeout=WATCH_SECONDS))[0]:
                    task.note_bytes_held()
                    if task.is_stalled and (task.woken.is_set() or task.seconds_still() > FROZEN_SECONDS):
                        raise ModelError(
                            Message(
                                "download.frozen",
                                "The download of {title} stood still, and was stopped.",
                                title=requirement.title,
                            )
                        )
            finally:
                work.cancel()
            work.result()


def _repair_of(provider: Provider) -> list[WantedVoice]:
    """Work is ordered for a voice, and any of the engine's will do."""
    return [WantedVoice(provider, s, s.languages[0], is_repair=True) for s in provider.speakers()[:1]]


def _back_off(task: SetupTask, error: PlainError, last: float) -> float:
    """Seconds until the next try."""
    if isinstance(error, RequestError):  # waiting will not mend a recording
        return LONGEST_RETRY_SECONDS
    delay = min(max(FIRST_RETRY_SECONDS, 0 if task.has_gained_bytes else 2 * last), LONGEST_RETRY_SECONDS)
    if isinstance(error, TransferFailed):
        return max(delay, min(error.retry_after, LONGEST_RETRY_SECONDS))
    return delay if isinstance(task.requirement, Download) else max(delay, REST_FACTOR * task.seconds_taken)
