"""All of `doctor`'s results, in order."""

import asyncio
from contextlib import nullcontext
from typing import TYPE_CHECKING

from ..engines.base import CheckResult
from ..progress import Progress, unreported
from ..settings import Settings
from .advice import advise
from .hardware import cpu_result, disk_result, memory_result

if TYPE_CHECKING:
    from ..speech.announcer import Announcer


async def examine(
    settings: Settings, progress: Progress = unreported, server: "Announcer | None" = None
) -> list[CheckResult]:
    """Downloads nothing, but builds what the models that are present still need, and speaks with each.

    Within a running server it speaks through that server's engines, since a second copy may not fit.
    """
    cpu = cpu_result(settings)
    if cpu.status == "failed":
        return [cpu]
    from ..speech.announcer import Announcer
    from .engines import examine_engine
    from .user_data import user_data_results

    results = [cpu, memory_result(), disk_result(settings)]
    async with nullcontext(server) if server else Announcer(settings, progress) as announcer:
        providers = [*{p.name: p for p in (*announcer.providers.values(), *announcer.standbys)}.values()]
        for provider in providers:
            results += await examine_engine(provider, announcer, is_serving=server is not None)
        speeds = announcer.synthesizer.real_time_factors
        too_large = {
            each.name for each in providers if each.name not in speeds and announcer.pool.shortage(each)
        }
    # Reading a copied voice can mean decoding its recording, which must not hold up a server.
    results += await asyncio.to_thread(list, user_data_results(settings))
    return [*results, advise(settings, providers, speeds, too_large)]
