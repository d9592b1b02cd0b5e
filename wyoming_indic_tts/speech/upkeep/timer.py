"""Repeating each chore in a task of its own, so that a slow or failing one holds up no other."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

_LOGGER = logging.getLogger(__name__)

ROUND_SECONDS = 2

Chore = Callable[[], Awaitable[None]]


async def repeat(*chores: Chore) -> None:
    async with asyncio.TaskGroup() as group:
        for chore in chores:
            group.create_task(_repeat(chore))


async def _repeat(chore: Chore) -> None:
    while True:
        try:
            await chore()
        except Exception:
            _LOGGER.exception("Upkeep failed unexpectedly")
            await asyncio.sleep(10 * ROUND_SECONDS)
        await asyncio.sleep(ROUND_SECONDS)
