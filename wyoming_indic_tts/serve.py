"""The server's life: start, serve until told to stop, and leave nothing behind."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

from . import PROGRAM, __version__
from .errors import RequestError
from .home_assistant import HomeAssistant
from .server.connection import Connection
from .server.conversations import Conversations
from .server.info import Description
from .server.link import Link
from .server.listening import listening
from .settings import Settings
from .speech.announcer import Announcer
from .speech.upkeep.chores import Upkeep
from .text.normalise.time_zone import use_time_zone

_LOGGER = logging.getLogger(__name__)

# Home Assistant's Supervisor and Docker both kill a container 10 s after asking it to stop.
GOODBYE_SECONDS = 3
LONGEST_STOP_SECONDS = 7


async def serve(
    settings: Settings,
    on_listening: Callable[[], Awaitable[None]] | None = None,
    on_signal: Callable[[], None] | None = None,
) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        if on_signal:
            # This one runs even while the loop is held up. The loop still learns of the signal by its socket.
            signal.signal(number, lambda *_: on_signal())
    conversations = Conversations(stopping)

    async with AsyncExitStack() as stack:
        announcer = await stack.enter_async_context(Announcer(settings))
        _check_voices(announcer)
        stack.enter_context(announcer.catalog.library.watching())
        home = HomeAssistant(settings.home_assistant_url, settings.home_assistant_token, announcer)
        home.on_change.append(lambda: _follow_time_zone(home))
        upkeep = Upkeep(announcer, home if settings.home_assistant_url else None, lambda: home.languages)
        description = Description(announcer)
        description.frame()

        def accept(link: Link) -> None:
            conversation = conversations.begin(Connection(link, announcer, description))
            if settings.uri == "stdio://":
                conversation.add_done_callback(lambda _: stopping.set())

        if settings.web_uri:
            from .web.app import serving_page

            await stack.enter_async_context(
                serving_page(announcer, settings, home, upkeep.home_assistant_cache)
            )
        if settings.http_uri:
            from .openai_api.app import serving_openai_api

            await stack.enter_async_context(
                serving_openai_api(announcer, settings.http_uri, settings.http_key)
            )
        server = await stack.enter_async_context(listening(settings.uri, accept))
        uri = settings.uri
        if server and uri.startswith("tcp://"):
            host, port = server.sockets[0].getsockname()[:2]
            uri = f"{uri.rpartition(':')[0]}:{port}"
            if settings.zeroconf is not None:
                from .server.zeroconf import announced

                await stack.enter_async_context(announced(settings.zeroconf, host, port))
        _LOGGER.info("%s %s is listening on %s", PROGRAM, __version__, uri)
        for work in filter(None, (upkeep.run, announcer.prepared.run, home.run, on_listening)):
            stack.push_async_callback(_cancel, asyncio.ensure_future(work()))

        await stopping.wait()
        _LOGGER.info("Stopping")
        if server:
            server.close()
        await conversations.wait(GOODBYE_SECONDS)


async def _cancel(task: asyncio.Future[None]) -> None:
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task


def _follow_time_zone(home: HomeAssistant) -> None:
    if home.time_zone and not use_time_zone(home.time_zone):
        _LOGGER.warning(
            "This machine does not know the time zone %s, so it uses its own. Install tzdata.", home.time_zone
        )


def exit_soon() -> None:
    """End the program even if a thread is waiting for a lock. Every file is written by rename, so none is cut."""
    timer = threading.Timer(LONGEST_STOP_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()


def _check_voices(announcer: Announcer) -> None:
    chosen = (*announcer.providers.values(), *announcer.standbys)
    remedies = {p.name: hint for p in chosen if (hint := p.installation_hint())}
    # Home Assistant makes no entity for a server without voices, and does not look again.
    if not announcer.catalog.voices():
        remedy = " ".join(remedies[name] for name in announcer.providers if name in remedies)
        raise RequestError(
            f"These --engine and --language options leave no voice. {remedy or 'Add an engine that has the language.'}"
        )
    for remedy in remedies.values():
        _LOGGER.warning("%s", remedy)
    try:
        announcer.catalog.find()
    except RequestError as error:
        _LOGGER.warning("The default voice cannot be used. %s", error)
    if announcer.standbys and not any(standby.speakers() for standby in announcer.standbys):
        _LOGGER.warning("There is no standby, so a failure will lose its announcement.")
