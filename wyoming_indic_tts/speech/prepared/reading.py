"""How an announcement reads today, and whether its stored audio still answers to that."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from ...errors import RequestError
from ...text.cleaning import plain_text
from ...text.pronunciations import Pronunciations
from ...text.romanised import in_own_script
from ...voices.catalog import Catalog, Voice
from ..phrases import PhraseReader
from ..synthesizer import Synthesizer
from .record import StoredReading, StoredSentence
from .wording import Phrases, SpokenSentence, described, sentences_of, spoken_form

Change = Literal["voice", "pronunciation", "wording"]


@dataclass(frozen=True, eq=False)
class CurrentWording:
    """A text as it would be spoken now."""

    phrases: Sequence[Phrases]  # for each of `sentences`
    sentences: Sequence[StoredSentence]  # whose clips have no keys
    spoken: tuple[SpokenSentence, ...]
    pronunciations: tuple[str, ...]


class Readings:
    def __init__(
        self,
        synthesizer: Synthesizer,
        catalog: Catalog,
        pronunciations: Pronunciations,
        new_reader: Callable[[Voice], PhraseReader],
    ) -> None:
        self._synthesizer = synthesizer
        self._catalog = catalog
        self._pronunciations = pronunciations
        self._new_reader = new_reader
        self._listed: object = None
        self._known: dict[tuple[str, str], CurrentWording] = {}

    def pronunciations(self) -> object:
        """The same object until the list changes."""
        return self._pronunciations.state().in_use

    def known(self) -> dict[tuple[str, str], CurrentWording]:
        """What has been read with the present pronunciations, by voice id and text."""
        if (listed := self.pronunciations()) is not self._listed:
            self._listed, self._known = listed, {}
        return self._known

    def voice(self, voice_id: str) -> Voice | None:
        """None if it has been deleted, or its engine is off."""
        try:
            voice = self._catalog.find(voice_id)
        except RequestError:
            return None
        # A preset may since have been given a deleted voice's name.
        return voice if voice.base_id == voice.id else None

    def emotion(self, phrases: Phrases, voice: Voice) -> str | None:
        has_emotions = self._synthesizer.provider(voice.speaker.engine).has_emotions
        return (phrases[0].emotion or voice.emotion) if has_emotions else None

    async def of(self, text: str, voice: Voice) -> CurrentWording:
        known = self.known()
        if (voice.base_id, text) not in known:
            known[voice.base_id, text] = await self.read(text, voice)
            await asyncio.sleep(0)  # reading a whole template must not hold up a request
        return known[voice.base_id, text]

    async def read(self, text: str, voice: Voice) -> CurrentWording:
        """Unlike `of`, this remembers nothing."""
        reader = self._new_reader(voice)
        reader.feed(text)
        reader.finish()
        phrases = [each async for each in sentences_of(reader) if each[0].text]
        sentences = [described(each, self.emotion(each, voice)) for each in phrases]
        spellings = self._spellings(plain_text(text), {sentence.language for sentence in sentences})
        return CurrentWording(phrases, sentences, spoken_form(sentences), tuple(sorted(spellings)))

    def _spellings(self, plain: str, languages: Iterable[str]) -> set[str]:
        """An entry also applies to a word that was typed in Latin letters, once that is in its own script."""
        respell = self._pronunciations
        return {
            respell.apply(written[start:end], language)
            for language in (languages if respell.entries() else ())
            for written in {plain, in_own_script(plain, language, with_names=True)}
            for start, end in respell.spans(written, language)
        }

    def fingerprint(self, voice: Voice, languages: Iterable[str]) -> str:
        """Changes when the household changes the voice, and with no setting or release."""
        speaker = voice.speaker
        if speaker.recording or speaker.description:
            return speaker.content
        provider = self._synthesizer.provider(speaker.engine)
        takes = {language: provider.take_of(speaker, language) for language in sorted(set(languages))}
        return " ".join(f"{language}={take}" for language, take in takes.items() if take)

    def reading(
        self,
        sentences: Sequence[StoredSentence],
        wording: CurrentWording,
        voice: Voice,
        is_guessed: bool = False,
    ) -> StoredReading:
        fingerprint = self.fingerprint(voice, (sentence.language for sentence in sentences))
        return StoredReading(
            tuple(sentences), fingerprint, wording.pronunciations, self._romanised(voice), is_guessed
        )

    def change(
        self, reading: StoredReading, is_chosen: bool, wording: CurrentWording, voice: Voice
    ) -> Change | None:
        """Why audio that was made as `reading` says must be made again, if it must."""
        if reading.voice != self.fingerprint(voice, (sentence.language for sentence in reading.sentences)):
            return "voice"
        if not wording.spoken or (
            not reading.is_guessed and spoken_form(reading.sentences) == wording.spoken
        ):
            return None
        if reading.pronunciations != wording.pronunciations:
            return "pronunciation"
        return None if is_chosen or reading.romanised != self._romanised(voice) else "wording"

    def _romanised(self, voice: Voice) -> str:
        return self._synthesizer.provider(voice.speaker.engine).settings.romanised
