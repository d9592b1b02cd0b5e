"""The open HTTP connections. A client that leaks them must not use up the files that speech needs."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

# With Wyoming's, this leaves a quarter of the 1,024 files that a process may usually open.
MOST_CONNECTIONS = 256


class HttpConnections:
    def __init__(self) -> None:
        self._idle_since: dict[asyncio.Transport, float] = {}
        self._busy: set[asyncio.Transport | None] = set()

    def counting(self, new_protocol: Callable[[], asyncio.Protocol]) -> Callable[[], asyncio.Protocol]:
        return lambda: _Counted(new_protocol(), self)

    @contextmanager
    def busy(self, transport: asyncio.Transport | None) -> Iterator[None]:
        self._busy.add(transport)
        try:
            yield
        finally:
            self._busy.discard(transport)
            if transport in self._idle_since:
                self._idle_since[transport] = time.monotonic()

    def opened(self, transport: asyncio.Transport) -> None:
        """The newcomer is idle too, so it is the one to go when all the others are busy."""
        self._idle_since[transport] = time.monotonic()
        if len(self._idle_since) > MOST_CONNECTIONS:
            longest_idle = min(self._idle_since.keys() - self._busy, key=self._idle_since.__getitem__)
            self.closed(longest_idle)
            longest_idle.abort()

    def closed(self, transport: asyncio.Transport) -> None:
        self._idle_since.pop(transport, None)


class _Counted(asyncio.Protocol):
    """aiohttp has no limit on connections, nor a hook for their opening."""

    def __init__(self, protocol: asyncio.Protocol, connections: HttpConnections) -> None:
        self._protocol = protocol
        self._connections = connections

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._protocol.connection_made(transport)
        self._connections.opened(self._transport)

    def connection_lost(self, error: Exception | None) -> None:
        self._connections.closed(self._transport)
        self._protocol.connection_lost(error)

    def data_received(self, received: bytes) -> None:
        self._protocol.data_received(received)

    def eof_received(self) -> bool | None:
        return self._protocol.eof_received()

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()
