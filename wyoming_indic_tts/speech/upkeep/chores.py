"""The chores of a running server, joined to its requests."""

from collections.abc import Callable, Iterable

from ..announcer import Announcer
from . import timer
from .home_assistant_cache import Connection, HomeAssistantCache
from .late_phrases import LatePhrases
from .voice_lookup import VoiceLookup
from .warming import Warming


class Upkeep:
    def __init__(
        self,
        announcer: Announcer,
        connection: Connection | None = None,
        household_languages: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        voices = VoiceLookup(announcer)
        self._household_languages = household_languages
        self._warming = Warming(announcer, voices)
        self.late_phrases = late = LatePhrases(announcer, voices)
        self.home_assistant_cache = cache = HomeAssistantCache(announcer, voices, late, connection)
        announcer.on_begin.append(cache.note_clip)
        announcer.on_end.append(lambda request: cache.note_ending(request, late.add(request)))
        announcer.setup.on_damage.append(cache.note_damage)

    async def run(self) -> None:
        warming, cache = self._warming, self.home_assistant_cache
        await timer.repeat(
            warming.set_up_own_voices,
            lambda: warming.warm_standbys(self._household_languages()),
            lambda: warming.warm_voices(cache.awaited_voice_ids),
            warming.unload_idle_engines,
            self.late_phrases.render,
            cache.check,
        )
