"""All that the rest of the program can ask of prepared speech."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Collection, Sequence
from typing import Any

from ...settings import Settings
from ...text.pronunciations import Pronunciations
from ...voices.catalog import Catalog, Voice
from ..phrases import PhraseReader, Segment
from ..synthesizer import Synthesizer
from ..voice_setup import VoiceSetup
from .found import FoundMessage
from .renderer import Renderer
from .store import Prepared


class PreparedSpeech:
    def __init__(
        self,
        settings: Settings,
        synthesizer: Synthesizer,
        setup: VoiceSetup,
        catalog: Catalog,
        pronunciations: Pronunciations,
        new_reader: Callable[[Voice], PhraseReader],
    ) -> None:
        self.renderer = Renderer(
            Prepared(settings.prepared_dir), synthesizer, setup, catalog, pronunciations, new_reader
        )
        self.revision = 0
        self.is_renewing = False
        self.on_stored: list[Callable[[], None]] = []

    async def run(self) -> None:
        while True:
            await self.renderer.renew()
            await asyncio.sleep(2)

    async def close(self) -> None:
        await self.renderer.close()

    def segments(self, reader: PhraseReader, voice: Voice) -> AsyncGenerator[Segment, None]:
        return self.renderer.playback.segments(reader, voice)

    async def add(self, text: str, voice: Voice) -> str:
        return (await self.renderer.prepare_soon(text, voice)).id

    async def follow(self, messages: Sequence[FoundMessage]) -> None:
        pass

    async def has(self, segment: Segment, voice: Voice) -> bool:
        return False

    async def texts(self, speakers: Collection[str] | None = None) -> list[str]:
        records = self.renderer.records() if speakers is None else self.renderer.of_speakers(speakers)
        return [each.text for each in await records]

    async def remove_speakers(self, names: Collection[str]) -> None:
        await self.renderer.remove_speakers(names)

    async def has_trouble(self) -> bool:
        return await self.renderer.listing.has_trouble()

    async def as_json(self) -> dict[str, Any]:
        return await self.renderer.listing.as_json() | {"found": []}
