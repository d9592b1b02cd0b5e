"""An engine's real state, from its files and from the work that is being done on them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..engines.base import Provider
from ..models.download import Download
from ..models.requirements import unmet
from .setup_task import SetupTask

EngineState = Literal["absent", "contacting", "downloading", "stalled", "building", "ready", "failed"]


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


def engine_status(provider: Provider, tasks: Sequence[SetupTask]) -> EngineStatus:
    if hint := provider.installation_hint():
        return EngineStatus(provider.name, provider.title, "absent", hint, can_start=False)
    requirements = provider.engine_requirements()
    lacking = unmet(requirements)
    running = next((task for task in tasks if task.is_running), None)
    waiting = [task for task in tasks if task.is_wanted()]
    failed = next((task for task in waiting if task.problem), None)
    state: EngineState
    if running:
        state, detail = _activity(running)
    elif failed:
        state, detail = "failed", failed.problem or ""
    elif queued := next((task for task in waiting if task.is_persisting), None):
        state, detail = _activity(queued)
    elif lacking:
        state, detail = "failed" if lacking[0].state() == "damaged" else "absent", lacking[0].lack()
    elif not requirements and (own := provider.voice_requirements()) and not any(r.is_ready() for r in own):
        state, detail = "absent", f"None of {provider.title}'s voices is downloaded yet."
    else:
        state, detail = "ready", f"{provider.title} is ready."
    step = running.step if running else None
    downloads = {r.key: r for r in (*lacking, *(t.requirement for t in waiting)) if isinstance(r, Download)}
    return EngineStatus(
        provider.name,
        provider.title,
        state,
        detail,
        step.done if step else 0,
        step.total if step else 0,
        sum(download.bytes_to_fetch() for download in downloads.values()),
        max(0.0, failed.retry_at - time.monotonic()) if failed and failed.retry_at else None,
        notes=tuple(provider.notes()),
        measurements=tuple(provider.measurements()),
    )


def _activity(task: SetupTask) -> tuple[EngineState, str]:
    requirement, step = task.requirement, task.step
    is_checking = requirement.state() == "unchecked" or (step and step.task.startswith("Checking"))
    if not isinstance(requirement, Download) or is_checking:
        return "building", f"{step.task}." if step else f"Setting up {requirement.title}."
    if task.is_stalled:
        return "stalled", f"Nothing of {requirement.title} has arrived for {task.seconds_still():.0f} s."
    if step is None:
        return "contacting", f"Asking Hugging Face for {requirement.title}."
    return "downloading", f"{step.task}."
