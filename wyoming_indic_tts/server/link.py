"""One client's byte streams: writing events to it, noticing that it has gone, and closing politely."""

import asyncio
import io
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from wyoming.event import Event, write_event

from ..speech.clients import UNREAD_SECONDS

LINGER_SECONDS = 2
HANG_UP_POLL_SECONDS = 0.02
HANG_UP_PROBE_SECONDS = 0.5


class Link:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader = reader
        self._writer = writer

    async def send(self, event: Event) -> None:
        frame = io.BytesIO()
        write_event(event, frame)
        await self.send_frame(frame.getvalue())

    async def send_frame(self, frame: bytes) -> None:
        if self._writer.is_closing():
            raise ConnectionResetError
        self._writer.write(frame)
        try:
            async with asyncio.timeout(UNREAD_SECONDS):
                await self._writer.drain()
        except TimeoutError:
            raise ConnectionAbortedError from None

    async def discard_input(self) -> None:
        while await self.reader.read(1 << 16):
            pass

    async def watch(self, as_long_as: Callable[[], bool]) -> None:
        """Wait without reading, and raise an `OSError` if the client goes meanwhile.

        Only a write tells a client that has gone from one that has merely finished sending.
        A space does no harm in front of the next frame's JSON header.
        """
        connection, next_probe = self._writer.get_extra_info("socket"), 0.0
        while as_long_as():
            if self._writer.is_closing() or connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                raise ConnectionResetError
            if time.monotonic() >= next_probe:
                self._writer.write(b" ")
                next_probe = time.monotonic() + HANG_UP_PROBE_SECONDS
            await asyncio.sleep(HANG_UP_POLL_SECONDS)

    async def close(self, seconds: float) -> None:
        try:
            with suppress(OSError):
                async with asyncio.timeout(seconds):
                    self._writer.transport.set_write_buffer_limits(0)
                    await self._writer.drain()
                # Closing with input unread resets the connection, which can destroy our last event unseen.
                self._writer.write_eof()
                async with asyncio.timeout(LINGER_SECONDS):
                    await self.discard_input()
        finally:
            if not self._writer.is_closing():
                self._writer.transport.abort()
