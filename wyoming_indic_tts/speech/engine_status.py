"""An engine's real state, from its files and from the work that is being done on them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..engines.base import Provider
from ..messages import Message
from ..models.download import Download
from ..models.hub import asking
from ..models.requirements import Requirement, unmet
from .setup_task import SetupTask

EngineState = Literal[
    "absent",  # not installed
    "optional",  # not set up, and nothing has asked for it
    "no-memory",
    "contacting",
    "downloading",
    "stalled",
    "checking",
    "building",
    "ready",
    "failed",
]


@dataclass(frozen=True)
class EngineStatus:
    engine: str
    title: str
    state: EngineState
    detail: str
    done: int = 0
    total: int = 0
    download_bytes: int = 0  # still to fetch
    retry_in: float | None = None  # seconds
    can_start: bool = True
    notes: tuple[str, ...] = ()  # what a household will notice
    measurements: tuple[str, ...] = ()


def engine_status(
    provider: Provider, tasks: Sequence[SetupTask], shortage: str | None, is_asked_for: bool
) -> EngineStatus:
    """`shortage` says that it does not fit in memory, which matters only if a voice of it `is_asked_for`."""
    name, title = provider.name, provider.title
    if hint := provider.installation_hint():
        is_chosen = name in (*provider.settings.engines, provider.settings.standby)
        return EngineStatus(
            name, title, "absent" if is_chosen or is_asked_for else "optional", hint, can_start=False
        )
    lacking = _lacking(provider)
    if shortage and (is_asked_for or lacking):
        return EngineStatus(
            name, title, "no-memory" if is_asked_for else "optional", shortage, can_start=False
        )
    # A stalled download is told even while something else is being built.
    running = max((task for task in tasks if task.is_running), key=lambda task: task.is_stalled, default=None)
    waiting = [task for task in tasks if task.is_wanted()]
    failed = next((task for task in waiting if task.problem), None)
    downloads = {r.key: r for r in (*lacking, *(t.requirement for t in waiting)) if isinstance(r, Download)}
    forbidden = next((download for download in downloads.values() if download.is_forbidden), None)
    state: EngineState
    if running:
        state, detail = _activity(running)
    elif failed:
        state, detail = "failed", failed.problem or ""
    elif queued := next((task for task in waiting if task.is_persisting), None):
        state, detail = _activity(queued)
    elif lacking and lacking[0].state() == "damaged":
        state, detail = "failed", forbidden.prohibition() if forbidden else lacking[0].lack()
    elif lacking:
        state, detail = "optional", _not_in_use(title, forbidden)
    else:
        state, detail = "ready", Message("engine.ready", "{engine} is ready.", engine=title)
    step = running.step if running else None
    return EngineStatus(
        name,
        title,
        state,
        detail,
        step.done if step else 0,
        step.total if step else 0,
        0 if forbidden else sum(download.bytes_to_fetch() for download in downloads.values()),
        max(0.0, failed.retry_at - time.monotonic())
        if failed and failed.retry_at and not forbidden
        else None,
        can_start=not forbidden,
        notes=tuple(provider.notes()),
        measurements=tuple(provider.measurements()),
    )


def _lacking(provider: Provider) -> list[Requirement]:
    """An engine with no files of its own, but only its voices', lacks one voice until it has any."""
    if requirements := provider.engine_requirements():
        return unmet(requirements)
    voices = provider.voice_requirements()
    return [] if any(voice.is_ready() for voice in voices) else unmet(voices[:1])


def _not_in_use(title: str, forbidden: Download | None) -> Message:
    if forbidden:
        return Message(
            "engine.optional_offline",
            "Nothing uses {engine} now. To use it, copy its models in, since downloads are turned off.",
            engine=title,
        )
    return Message(
        "engine.optional",
        "Nothing uses {engine} now. It is set up when one of its voices is first asked for.",
        engine=title,
    )


def _activity(task: SetupTask) -> tuple[EngineState, str]:
    requirement, step = task.requirement, task.step
    doing = (
        _sentence(step.task)
        if step
        else Message("engine.setting_up", "Setting up {title}.", title=requirement.title)
    )
    if task.is_checking or requirement.state() == "unchecked":
        return "checking", doing
    if not isinstance(requirement, Download):
        return "building", doing
    if requirement.is_forbidden:
        return "failed", requirement.prohibition()
    if task.is_stalled:
        return "stalled", Message(
            "engine.stalled",
            "Nothing of {title} has arrived for {seconds:.0f} s. Check this machine's internet connection.",
            title=requirement.title,
            seconds=task.seconds_still(),
        )
    return ("contacting", _sentence(asking(requirement.title))) if task.is_asking else ("downloading", doing)


def _sentence(task: str) -> Message:
    return Message("engine.task", "{task}.", task=task)
