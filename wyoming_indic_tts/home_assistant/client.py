"""Keep a connection to Home Assistant, and keep what is known of the home up to date."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from datetime import datetime
from typing import Any, Literal

from jinja2 import TemplateSyntaxError

from ..errors import RequestError
from ..messages import Message
from ..speech.announcer import Announcer
from ..speech.prepared.found import FoundMessage
from ..text.lexicon.languages import LANGUAGES
from . import reasons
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
from .finder import Finder
from .following import Following
from .home import Home, read_configs, read_entities
from .installation import Installation, engines_named_in, read_assistants, read_installation
from .templates.interpreter import parse
from .templates.values import TooMuch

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
# Numbers drift, and lists of options are edited, with no event that is worth hearing all others for.
STATES_SECONDS = 600.0
MOST_TORN_READINGS = 3
IN_USE_SECONDS = 30 * 24 * 3600

_EVENTS = ("homeassistant_started", "core_config_updated", "entity_registry_updated")
# A script that is reloaded registers its action again.
_RELOADS = ("automation_reloaded", "service_registered", "service_removed")

NOT_ADMINISTRATOR = Message(
    "home.not-admin",
    "The token is not an administrator's, so Home Assistant will not show its automations. "
    "Make one on an administrator's profile page, and give it as --home-assistant-token.",
)


class HomeAssistant:
    def __init__(self, url: str | None, token: str | None, announcer: Announcer) -> None:
        self.on_change: list[Callable[[], None]] = []
        self._url = url
        self._token = token
        self._announcer = announcer
        self._connection: Connection | None = None
        self._installation: Installation | None = None
        self._last_used: dict[str, float] = {}  # of the other engines
        self._named_engines: set[str] = set()  # in automations and scripts
        self._following = Following(announcer, bool(url)) if announcer.settings.auto_prepare else None
        self._was_reloaded = False
        self._torn_readings = 0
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
        named = self._named_engines | {assistant.engine or "" for assistant in installation.assistants}
        return any(each.endswith("_say") for each in named) or any(
            engine in named
            or not engine.startswith("tts.")  # set up by hand, and with no record of its use
            or self._last_used.get(engine, 0) > time.time() - IN_USE_SECONDS
            for engine in installation.others
        )

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that we speak: of the assistants that use us, of the messages found, and of Home Assistant."""
        if (installation := self._installation) is None:
            return ()
        ours = [each for each in installation.assistants if each.engine in installation.ours]
        found = (self._following and self._following.messages) or ()
        tags = [each.voice or each.spoken_language or "" for each in ours]
        tags += [*(each.voice_id for each in found), installation.language]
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

    async def expand(self, line: str, voice_id: str | None = None) -> FoundMessage:
        """Return the sentences of one typed template, or raise `RequestError`. It does not need `run`."""
        if not self._url:
            raise RequestError(
                Message(
                    "home.needs-connection",
                    "A template in Home Assistant's language needs a connection to it. "
                    "Give --home-assistant-url and --home-assistant-token.",
                )
            )
        try:
            await asyncio.to_thread(parse, line)
            async with (
                nullcontext(self._connection)
                if self._connection
                else connect(self._url, self._token) as connection
            ):
                registry = await connection.ask("config/entity_registry/list")
                home = await read_entities(connection, Installation(), registry)
        except TemplateSyntaxError as error:
            raise RequestError(
                Message("home.syntax", "The template has a mistake: {detail}", detail=error.message)
            ) from None
        except (TooMuch, RecursionError):
            raise RequestError(reasons.TOO_MUCH) from None
        except Unreachable as error:
            raise RequestError(error.args[0]) from None
        except Refused:
            raise RequestError(NOT_ADMINISTRATOR) from None
        message = await asyncio.to_thread(Finder(self._announcer.catalog).expand, home, line, voice_id)
        if not message.sentences:
            raise RequestError(
                Message(
                    "home.nothing-known", "Nothing of this can be prepared. {reason}", reason=message.reason
                )
            )
        return message

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            if self._following:
                tasks.create_task(self._following.run())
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
        self._was_reloaded = True
        while True:
            self._changed.clear()
            installation = await self._read(connection)
            due = time.monotonic() + STATES_SECONDS
            while not self._changed.is_set() and time.monotonic() < due:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), POLL_SECONDS)
                if await read_assistants(connection) != installation.assistants:
                    break
            # Some integrations keep changing the registry, so only a reload is followed at once.
            await asyncio.wait(
                [connection.receiving], timeout=SETTLE_SECONDS * (1 if self._was_reloaded else 5)
            )

    async def _subscribe(self, connection: Connection) -> None:
        try:
            for event in _EVENTS + (_RELOADS if self._following else ()):
                await connection.subscribe(self._note_event, "subscribe_events", event_type=event)
        except Refused as refusal:
            if refusal.code != "unauthorized":
                raise
            raise NotAdministrator(NOT_ADMINISTRATOR) from None

    async def _read(self, connection: Connection) -> Installation:
        config = await connection.ask("get_config")
        registry = await connection.ask("config/entity_registry/list")
        installation = await read_installation(connection, config, registry)
        # While it starts or stops, or is in recovery mode, Home Assistant lists only some of the home.
        is_whole = config["state"] == "RUNNING" and not (
            config.get("recovery_mode") or config.get("safe_mode")
        )
        home = await self._read_home(connection, installation, registry) if is_whole else None
        if self._subscription:
            await connection.unsubscribe(self._subscription)
            self._subscription = None
        engines = sorted(each for each in installation.others if each.startswith("tts."))
        if watched := engines + (home.assistant_selects if home else []):
            self._subscription = await connection.subscribe(
                self._note_states, "subscribe_entities", entity_ids=watched
            )
        # Events come before the answer to a later command, so the engines' states are known after this one.
        await connection.ask("get_config")
        if not self.is_connected:
            _LOGGER.info("Connected to Home Assistant")
        self._installation, self._connection = installation, connection
        self._state, self._problem = "connected", None
        if home and self._following:
            self._following.take(home)
        for callback in self.on_change:
            callback()
        return installation

    async def _read_home(
        self, connection: Connection, installation: Installation, registry: list[Json]
    ) -> Home | None:
        if not self._following:
            return None
        earlier, was_reloaded, self._was_reloaded = self._following.home, self._was_reloaded, False
        home = await read_entities(connection, installation, registry)
        home.configs = await read_configs(
            connection, home, earlier.configs if earlier and not was_reloaded else {}
        )
        if self._was_reloaded and self._torn_readings < MOST_TORN_READINGS:
            self._torn_readings += 1  # some of it may be missing, and it is read again at once
            return None
        self._torn_readings = 0
        self._named_engines = await asyncio.to_thread(engines_named_in, home.configs)
        return home

    def _note_event(self, event: Json) -> None:
        kind = event["event_type"]
        if not kind.startswith("service_") or event["data"].get("domain") == "script":
            self._was_reloaded |= kind in (*_RELOADS, "homeassistant_started")
            self._changed.set()

    def _note_states(self, event: Json) -> None:
        """An engine's state is the time of its last use. A select's is the assistant of a satellite."""
        changes = {entity: change.get("+", {}) for entity, change in event.get("c", {}).items()}
        if any(entity.startswith("select.") for entity in changes):
            self._changed.set()
        for entity, state in (event.get("a", {}) | changes).items():
            with suppress(KeyError, ValueError):
                self._last_used[entity] = datetime.fromisoformat(state["s"]).timestamp()
