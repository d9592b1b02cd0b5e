"""All of `doctor`'s findings, in order."""

from ..engines.base import Finding
from ..progress import Progress, unreported
from ..settings import Settings
from .advice import advise
from .hardware import cpu_finding, disk_finding, memory_finding


async def examine(settings: Settings, progress: Progress = unreported) -> list[Finding]:
    """Downloads nothing, but builds what the models that are present still need, and speaks with each."""
    cpu = cpu_finding(settings)
    if cpu.status == "failed":
        return [cpu]
    from .engines import examine_engines
    from .user_data import user_data_findings

    findings = [cpu, memory_finding(), disk_finding(settings)]
    of_engines, speeds = await examine_engines(settings, progress)
    return [*findings, *of_engines, *user_data_findings(settings), advise(settings, speeds)]
