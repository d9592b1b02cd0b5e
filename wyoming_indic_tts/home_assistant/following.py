"""Keep the found speech in step with the home, and with what is learnt from its messages."""

import asyncio
import logging
from contextlib import suppress

from ..speech.announcer import Announcer
from ..speech.prepared.found import FoundMessage
from ..speech.request import Request
from .finder import Finder
from .home import Home
from .installation import Installation
from .remembered import Remembered, load, save
from .traffic import Traffic

_LOGGER = logging.getLogger(__name__)

# How soon a new or deleted voice, or a pattern that has expired, is noticed.
LOOK_SECONDS = 20.0


class Following:
    def __init__(self, announcer: Announcer, expects_home: bool) -> None:
        # Until a home that is expected has been read, what was found before must stay as it is.
        self.home = None if expects_home else Home(Installation(), {})
        self.messages: list[FoundMessage] | None = None
        self._announcer = announcer
        self._finder = Finder(announcer.catalog)
        self._path = announcer.settings.variants_dir / "learnt.json"
        self._remembered = Remembered()
        self._traffic = Traffic()
        self._changed = asyncio.Event()

    def take(self, home: Home) -> None:
        self.home = home
        self._changed.set()

    async def run(self) -> None:
        self._remembered = await asyncio.to_thread(load, self._path)
        self._traffic = Traffic(self._remembered.patterns)
        self._announcer.on_end.append(self._hear)
        try:
            while True:
                try:
                    await self._follow()
                except Exception:
                    _LOGGER.exception("The home's messages could not be found")
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), LOOK_SECONDS)
        finally:
            self._announcer.on_end.remove(self._hear)

    async def _follow(self) -> None:
        home, patterns, has_changed = self.home, self._traffic.patterns, self._changed.is_set()
        self._changed.clear()
        has_changed |= patterns != self._remembered.patterns or self._finder.has_stale_voices
        if home is None or not has_changed:
            return
        home.ranges = {key: each for key, each in self._remembered.ranges.items() if key[0] in home.states}
        messages = await asyncio.to_thread(self._finder.find, home, patterns)
        if (remembered := Remembered(patterns, home.ranges)) != self._remembered:
            self._remembered = remembered
            await asyncio.to_thread(save, self._path, remembered)
        if messages != self.messages:
            await self._announcer.prepared.follow(messages)
            self.messages = messages
            count = len({each.key for message in messages for each in message.sentences})
            _LOGGER.log(
                logging.INFO if messages else logging.DEBUG,
                "Found %d messages, with %d sentences",
                len(messages),
                count,
            )

    def _hear(self, request: Request) -> None:
        reader = request.reader
        if request.options.is_wyoming and not reader.may_be_secret:
            voice = None if reader.voices.follows_text else request.voice.id
            if self._traffic.hear(reader.text_without_asides, voice):
                self._changed.set()
