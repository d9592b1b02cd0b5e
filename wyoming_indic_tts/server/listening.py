"""Accepting connections at a URI: TCP, a Unix socket, or standard input and output."""

import asyncio
import os
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from ..errors import PlainError
from ..speech.clients import LARGEST_DATA
from .link import Link

BACKLOG = 512
STDIO_FLUSH_SECONDS = 5


@asynccontextmanager
async def listening(uri: str, accept: Callable[[Link], None]) -> AsyncIterator[asyncio.Server | None]:
    def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # An idle client that loses power never says goodbye, and would hold its socket for ever.
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        accept(Link(reader, writer))

    if uri == "stdio://":
        async with _standard_streams() as link:
            accept(link)
            yield None
        return
    parts, path = urlsplit(uri), Path(uri.removeprefix("unix://"))
    try:
        if parts.scheme == "unix":
            server = await asyncio.start_unix_server(connected, path, limit=LARGEST_DATA, backlog=1)
        else:
            server = await asyncio.start_server(
                connected, parts.hostname, parts.port, limit=LARGEST_DATA, backlog=1
            )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or error
        raise PlainError(
            f"Cannot listen on {uri} ({cause}). Stop what uses it or choose another --uri."
        ) from error
    # asyncio also takes the backlog for a number of tries, and sets a timer for each that finds no free file.
    for listener in server.sockets:
        with listener.dup() as same:
            same.listen(BACKLOG)
    try:
        yield server
    finally:
        server.close()
        if parts.scheme == "unix":
            path.unlink(missing_ok=True)


@asynccontextmanager
async def _standard_streams() -> AsyncIterator[Link]:
    """asyncio cannot wait on a redirected file, so threads copy both streams through a socket pair."""
    ours, theirs = socket.socketpair()

    def copy_in() -> None:
        with suppress(OSError):
            while received := os.read(sys.stdin.fileno(), 1 << 16):
                theirs.sendall(received)
            theirs.shutdown(socket.SHUT_WR)

    def copy_out() -> None:
        with suppress(OSError), open(sys.stdout.fileno(), "wb", closefd=False) as output:
            while sent := theirs.recv(1 << 16):
                output.write(sent)
                output.flush()
        with suppress(OSError):
            theirs.shutdown(socket.SHUT_RDWR)

    output = threading.Thread(target=copy_out, daemon=True)
    output.start()
    threading.Thread(target=copy_in, daemon=True).start()
    yield Link(*await asyncio.open_unix_connection(sock=ours, limit=LARGEST_DATA))
    await asyncio.to_thread(output.join, STDIO_FLUSH_SECONDS)
