"""One client's byte streams: writing events to it, noticing that it has gone, and closing politely."""

import asyncio
import io
import socket
from contextlib import suppress

from wyoming.event import Event, write_event

UNREAD_SECONDS = 120
LINGER_SECONDS = 2
HANG_UP_POLL_SECONDS = 0.02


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

    async def wait_for_hang_up(self) -> None:
        """After the end of the input: return if the client has gone, and not merely finished sending.

        Only a write tells the two apart. A space does no harm in front of the next frame's JSON header.
        """
        self._writer.write(b" ")
        connection = self._writer.get_extra_info("socket")
        while not self._writer.is_closing():
            if connection is not None and connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                return
            await asyncio.sleep(HANG_UP_POLL_SECONDS)

    async def close(self, patience: float) -> None:
        try:
            with suppress(OSError):
                async with asyncio.timeout(patience):
                    self._writer.transport.set_write_buffer_limits(0)
                    await self._writer.drain()
                # Closing with input unread resets the connection, which can destroy our last event unseen.
                if self._writer.get_extra_info("socket") is not None:
                    self._writer.write_eof()
                    async with asyncio.timeout(LINGER_SECONDS):
                        await self.discard_input()
        finally:
            if not self._writer.is_closing():
                self._writer.transport.abort()
