"""How a text reads today, and whether its stored audio still answers to that."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ... import __version__
from ...errors import RequestError
from ...text.normalise.cleaning import plain_text
from ...text.pronunciations.saved import Pronunciations
from ...text.romanised import in_own_script
from ...voices.catalog import Catalog, Voice
from ..phrases import PhraseReader
from .record import Change, SpokenSentence, StoredAudio, StoredSentence, id_of
from .wording import Phrases, described, sentences_of, spoken_form


@dataclass(frozen=True)
class Wording:
    """A text as it would be spoken now."""

    phrases: Sequence[Phrases]  # for each of `sentences`
    sentences: Sequence[StoredSentence]  # whose clips have no audio
    spoken: tuple[SpokenSentence, ...]
    pronunciations: tuple[str, ...]
    may_be_secret: bool


class Readings:
    """All but `emotion` may look at the disk, and belongs in a thread."""

    def __init__(
        self, catalog: Catalog, pronunciations: Pronunciations, new_reader: Callable[[Voice], PhraseReader]
    ) -> None:
        self.catalog = catalog
        self._pronunciations = pronunciations
        self._new_reader = new_reader
        self._listed: tuple[object, str] = (None, "")

    def voice(self, voice_id: str) -> Voice | None:
        """Return the voice of stored audio, even if its engine is off, or None if it has been deleted."""
        try:
            voice = self.catalog.find(voice_id, even_if_off=True)
        except RequestError:
            return None
        # A preset may since have been given a deleted voice's name.
        return voice if voice.base_id == voice.id else None

    def emotion(self, phrases: Phrases, voice: Voice) -> str | None:
        has_emotions = self.catalog.providers[voice.speaker.engine].has_emotions
        return (phrases[0].emotion or voice.emotion) if has_emotions else None

    def read(self, text: str, voice: Voice) -> Wording:
        reader = self._new_reader(voice)
        reader.feed(text)
        reader.finish()

        async def collect() -> list[Phrases]:
            return [each async for each in sentences_of(reader) if each[0].text]

        phrases = asyncio.run(collect())
        sentences = [described(each, self.emotion(each, voice)) for each in phrases]
        spellings = self._spellings(text, {sentence.language for sentence in sentences})
        return Wording(phrases, sentences, spoken_form(sentences), spellings, reader.may_be_secret)

    def _spellings(self, text: str, languages: Iterable[str]) -> tuple[str, ...]:
        """An entry also applies to a word that was typed in Latin letters, once that is in its own script."""
        respell = self._pronunciations
        if not respell.entries():
            return ()
        plain = plain_text(text)
        found = {
            respell.apply(written[start:end], language)
            for language in languages
            for written in {plain, in_own_script(plain, language, with_names=True)}
            for start, end in respell.spans(written, language)
        }
        return tuple(sorted(found))

    def fingerprint(self, voice: Voice, languages: Iterable[str]) -> str:
        """Return what changes when the household changes the voice, and with no setting or release."""
        speaker = voice.speaker
        if speaker.recording or speaker.description:
            return speaker.content
        provider = self.catalog.providers[speaker.engine]
        takes = {language: provider.take_of(speaker, language) for language in sorted(set(languages))}
        return " ".join(f"{language}={take}" for language, take in takes.items() if take)

    def sources(self, voice: Voice, languages: Iterable[str]) -> str:
        """Return a digest of all that `change` depends on, so that a message is read again only when it differs."""
        in_use, listed = self._pronunciations.state().in_use, self._listed
        if in_use is not listed[0]:
            listed = self._listed = (in_use, id_of(*map(repr, in_use.entries.values())))
        return id_of(__version__, self._romanised(voice), listed[1], self.fingerprint(voice, languages))

    def audio_of(self, wording: Wording, voice: Voice) -> StoredAudio:
        """Return what audio would be made from now, with clips that have no audio yet."""
        fingerprint = self.fingerprint(voice, (sentence.language for sentence in wording.sentences))
        return StoredAudio(
            tuple(wording.sentences), fingerprint, wording.pronunciations, self._romanised(voice)
        )

    def change(self, audio: StoredAudio, is_chosen: bool, wording: Wording, voice: Voice) -> Change | None:
        """Return why this audio must be made again, if it must."""
        if audio.voice != self.fingerprint(voice, audio.languages):
            return "voice"
        if not wording.spoken or (not audio.is_guessed and spoken_form(audio.sentences) == wording.spoken):
            return None
        if audio.pronunciations != wording.pronunciations:
            return "pronunciation"
        return None if is_chosen or audio.romanised != self._romanised(voice) else "wording"

    def _romanised(self, voice: Voice) -> str:
        return self.catalog.providers[voice.speaker.engine].settings.romanised
