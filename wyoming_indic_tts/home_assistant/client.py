"""Keep a connection to Home Assistant, and keep what is known of the home up to date."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

from ..messages import Message
from ..speech.announcer import Announcer
from ..text.languages import LANGUAGES
from .connection import (
    BadAddress,
    Connection,
    Json,
    NotAdministrator,
    Refused,
    Unreachable,
    WrongToken,
    connect,
    lost,
)
from .installation import Installation, read_assistants, read_installation

_LOGGER = logging.getLogger(__name__)

State = Literal["none", "connecting", "connected", "unreachable", "refused", "not-admin"]

FIRST_RETRY_SECONDS = 1.0
LONGEST_RETRY_SECONDS = 30.0
# Home Assistant notifies the household of each failed sign-in, and may ban the address after a few.
RETRY_TOKEN_SECONDS = 3600.0
# No event tells of another preferred assistant. Asking also shows that the connection is alive.
POLL_SECONDS = 20.0
# The events of one reload come in a burst.
SETTLE_SECONDS = 2.0
IN_USE_SECONDS = 30 * 24 * 3600


class HomeAssistant:
    def __init__(self, url: str | None, token: str | None, announcer: Announcer) -> None:
        self.on_change: list[Callable[[], None]] = []
        self._url = url
        self._token = token
        self._announcer = announcer
        self._connection: Connection | None = None
        self._installation: Installation | None = None
        self._last_used: dict[str, float] = {}  # of the other engines
        self._subscription: int | None = None
        self._changed = asyncio.Event()
        self._state: State = "connecting" if url else "none"
        self._problem: Message | None = None

    @property
    def is_connected(self) -> bool:
        return self._connection is not None

    @property
    def has_other_tts(self) -> bool:
        """Whether clearing the cache may cost another engine its clips. Most homes have one that is unused."""
        if (installation := self._installation) is None:
            return True
        named = {assistant.engine for assistant in installation.assistants}
        return any(
            engine in named
            or not engine.startswith("tts.")  # set up by hand, and with no record of its use
            or self._last_used.get(engine, 0) > time.time() - IN_USE_SECONDS
            for engine in installation.others
        )

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that we speak: of the assistants that use us, and of Home Assistant."""
        if (installation := self._installation) is None:
            return ()
        ours = [each for each in installation.assistants if each.engine in installation.ours]
        tags = [*(each.voice or each.spoken_language or "" for each in ours), installation.language]
        codes = (tag.replace("_", "-").partition("-")[0].lower() for tag in tags)
        return tuple(dict.fromkeys(code for code in codes if code in LANGUAGES))

    @property
    def time_zone(self) -> str | None:
        return self._installation.time_zone if self._installation else None

    def status(self) -> dict[str, Any]:
        detail = self._problem
        if self._state == "none":
            detail = Message(
                "home.not-set-up",
                "To have the home's messages prepared, give --home-assistant-url and --home-assistant-token.",
            )
        elif not detail and self._installation and not self._installation.ours:
            detail = Message(
                "home.not-added",
                "Home Assistant does not use this server yet. Add it there with the Wyoming Protocol integration.",
            )
        return {"state": self._state, "detail": detail, "auto_prepare": self._announcer.settings.auto_prepare}

    async def clear_cache(self) -> None:
        """Call `tts.clear_cache`, the only action that is ever called, or raise `ConnectionError`."""
        if self._connection is None:
            raise Unreachable(self._problem or lost().args[0])
        try:
            await self._connection.ask("call_service", domain="tts", service="clear_cache")
        except Refused as refusal:
            raise ConnectionError(str(refusal)) from None

    async def run(self) -> None:
        if self._url:
            await self._stay_connected(self._url)
        await asyncio.Future()

    async def _stay_connected(self, url: str) -> None:
        delay = FIRST_RETRY_SECONDS
        while True:
            state: State = "unreachable"
            try:
                async with connect(url, self._token) as connection:
                    await self._watch(connection)
            except BadAddress as error:
                self._note_problem(state, error.args[0])
                return
            except WrongToken as error:
                state, problem, delay = "refused", error.args[0], RETRY_TOKEN_SECONDS
            except NotAdministrator as error:
                state, problem, delay = "not-admin", error.args[0], LONGEST_RETRY_SECONDS
            except Unreachable as error:
                problem = error.args[0]
                delay = FIRST_RETRY_SECONDS if self.is_connected else delay
            except Exception:
                # Speech must go on, whatever another version of Home Assistant answers.
                _LOGGER.debug("Home Assistant's answer was not understood", exc_info=True)
                problem = Message(
                    "home.not-understood",
                    "Home Assistant's answer was not understood. Update both it and this server.",
                )
                delay = LONGEST_RETRY_SECONDS
            finally:
                self._connection = self._subscription = None
            self._note_problem(state, problem)
            await asyncio.sleep(delay)
            delay = min(2 * delay, LONGEST_RETRY_SECONDS)

    def _note_problem(self, state: State, problem: Message) -> None:
        if problem != self._problem:
            _LOGGER.warning("%s", problem)
        self._state, self._problem = state, problem

    async def _watch(self, connection: Connection) -> None:
        await self._subscribe(connection)
        connection.receiving.add_done_callback(lambda _: self._changed.set())
        while True:
            self._changed.clear()
            await self._read(connection)
            while not self._changed.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), POLL_SECONDS)
                assistants = await read_assistants(connection)
                if not self._installation or assistants != self._installation.assistants:
                    break
            await asyncio.wait([connection.receiving], timeout=SETTLE_SECONDS)

    async def _subscribe(self, connection: Connection) -> None:
        try:
            for event in ("homeassistant_started", "core_config_updated", "entity_registry_updated"):
                await connection.subscribe(
                    lambda _: self._changed.set(), "subscribe_events", event_type=event
                )
        except Refused as refusal:
            if refusal.code != "unauthorized":
                raise
            raise NotAdministrator(
                Message(
                    "home.not-admin",
                    "The token is not an administrator's, so Home Assistant will not show its automations. "
                    "Make one on an administrator's profile page, and give it as --home-assistant-token.",
                )
            ) from None

    async def _read(self, connection: Connection) -> None:
        config = await connection.ask("get_config")
        registry = await connection.ask("config/entity_registry/list")
        installation = await read_installation(connection, config, registry)
        if self._subscription:
            await connection.unsubscribe(self._subscription)
            self._subscription = None
        if watched := sorted(each for each in installation.others if each.startswith("tts.")):
            self._subscription = await connection.subscribe(
                self._note_states, "subscribe_entities", entity_ids=watched
            )
        if not self.is_connected:
            _LOGGER.info("Connected to Home Assistant")
        self._installation, self._connection = installation, connection
        self._state, self._problem = "connected", None
        for callback in self.on_change:
            callback()

    def _note_states(self, event: Json) -> None:
        """An engine's state is the time of its last use."""
        changes = {entity: change.get("+", {}) for entity, change in event.get("c", {}).items()}
        for entity, state in (event.get("a", {}) | changes).items():
            with suppress(KeyError, ValueError):
                self._last_used[entity] = datetime.fromisoformat(state["s"]).timestamp()
