"""Finding the stored audio of a message that was prepared."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import replace

from ...errors import PlainError
from ...voices.catalog import Voice
from ..phrases import PhraseReader, Segment
from ..synthesizer import Synthesizer
from .store import Prepared


class Playback:
    def __init__(self, prepared: Prepared, synthesizer: Synthesizer) -> None:
        self._prepared = prepared
        self._synthesizer = synthesizer

    async def segments(self, reader: PhraseReader, voice: Voice) -> AsyncGenerator[Segment, None]:
        """The reader's segments, those that were prepared with their audio."""
        async for segment in reader.segments():
            yield replace(segment, audio=await self._audio(segment, voice, reader.text))

    async def _audio(self, segment: Segment, voice: Voice, message: str) -> bytes | None:
        with suppress(PlainError):
            key = self._synthesizer.key(self._synthesizer.phrase(segment, voice))
            for announcement in self._prepared.holders(key, message):
                if pcm := await asyncio.to_thread(self._prepared.audio, announcement, key):
                    return pcm
        return None
