"""The open connections. A client that leaks them must not use up the files that speech needs."""

import asyncio

from ..errors import RequestError
from .connection import Connection

# Half of the 1,024 files that a process may usually open.
MOST_CONNECTIONS = 512


class Conversations:
    def __init__(self, stopping: asyncio.Event) -> None:
        self._stopping = stopping
        self._open: dict[asyncio.Task[None], Connection] = {}

    def begin(self, connection: Connection) -> asyncio.Task[None]:
        task = asyncio.create_task(connection.serve(self._stopping))
        self._open[task] = connection
        task.add_done_callback(self._open.pop)
        if len(self._open) > MOST_CONNECTIONS:
            self._make_room()
        return task

    async def wait(self, seconds: float) -> None:
        if self._open:
            await asyncio.wait(list(self._open), timeout=seconds)

    def _make_room(self) -> None:
        """The newcomer is idle too, so it is the one to go when all the others are busy."""
        staying = [each for each in self._open.values() if not each.is_ending]
        if len(staying) > MOST_CONNECTIONS:
            min(staying, key=lambda each: each.idle_since).dismiss(
                RequestError(
                    f"The limit of {MOST_CONNECTIONS} connections is reached, and this one was idle longest. "
                    "Close connections that are no longer used."
                )
            )
