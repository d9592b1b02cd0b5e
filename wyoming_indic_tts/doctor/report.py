"""All of `doctor`'s findings, in order."""

import asyncio

from ..engines.base import CheckResult
from ..progress import Progress, unreported
from ..settings import Settings
from .advice import advise
from .hardware import cpu_finding, disk_finding, memory_finding


async def examine(settings: Settings, progress: Progress = unreported) -> list[CheckResult]:
    """Downloads nothing, but builds what the models that are present still need, and speaks with each."""
    cpu = cpu_finding(settings)
    if cpu.status == "failed":
        return [cpu]
    from .engines import examine_engines
    from .user_data import user_data_findings

    findings = [cpu, memory_finding(), disk_finding(settings)]
    of_engines, speeds = await examine_engines(settings, progress)
    # The page runs this inside the server, and reading a copied voice can mean decoding its recording.
    of_user_data = await asyncio.to_thread(list, user_data_findings(settings))
    return [*findings, *of_engines, *of_user_data, advise(settings, speeds)]
