"""Which voice says each sentence of one message."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from ..engines.base import Provider
from ..errors import RequestError
from ..text.lexicon.languages import indic_language
from ..text.lexicon.shared_scripts import likely_language
from ..text.reader import Sentence
from ..voices.catalog import Catalog, UnknownVoice, Voice

_LOGGER = logging.getLogger(__name__)

LONGEST_SHOWN_ID = 80
MOST_NOTED_IDS = 5  # of one message


@dataclass(frozen=True)
class UnknownId:
    """A name that was asked for, and for which another voice spoke."""

    name: str
    span_language: str | None = None  # if it stood in a <voice> tag

    def problem(self, catalog: Catalog) -> str | None:
        """Why no voice speaks under this name, or None once one does."""
        try:
            if self.span_language:
                catalog.find_named(self.name, self.span_language)
            else:
                catalog.find(self.name)
        except RequestError as error:
            return str(error)
        return None


class MessageVoices:
    def __init__(self, catalog: Catalog, voice: Voice, follows_text: bool = False) -> None:
        """With `follows_text`, nobody chose `voice`, so it moves to the language that the text is in."""
        self.voice = voice
        self.follows_text = follows_text
        self.unknown: list[UnknownId] = []
        self._catalog = catalog
        self._spans: dict[tuple[str, str], Voice | None] = {}

    @classmethod
    def for_any_id(
        cls, catalog: Catalog, name: str | None, speaker: str | None, language: str | None
    ) -> Self:
        """The voice that is asked for, or else the default speaker: nobody is there to correct an id."""
        try:
            voice = catalog.find(name, None, language, even_if_off=True)
        except RequestError as error:
            named_language = error.language if isinstance(error, UnknownVoice) else None
            voices = cls(catalog, _default_near(catalog, named_language), follows_text=True)
            if asked := name or language:
                voices._note(UnknownId(asked), str(error))
            return voices
        if speaker:
            try:
                voice = catalog.find(name, speaker, language, even_if_off=True)
            except RequestError as error:
                # Automations written for Piper name or number a speaker of its model in this field.
                _LOGGER.warning("%s It is ignored.", error)
        return cls(catalog, voice, follows_text=not (name or language))

    def provider(self, voice: Voice) -> Provider:
        return self._catalog.providers[voice.speaker.engine]

    def move_to_language_of(self, text: str) -> bool:
        """Tell apart the languages that share the text's script. True if the voice has changed."""
        usual = indic_language(text, self.voice.language)
        if usual and (language := likely_language(text, usual)) != usual:
            with suppress(RequestError):
                self.voice = self._catalog.default_in(language)
                return True
        return False

    def of(self, sentence: Sentence) -> Voice:
        if sentence.voice and (voice := self._in_span(sentence.voice, sentence.language)):
            return voice
        if self.follows_text and sentence.language not in self.voice.speaker.languages:
            with suppress(RequestError):
                return self._catalog.default_in(sentence.language)
        return self.voice

    def substitute_for(self, voice: Voice, language: str) -> Voice:
        """The default speaker, for the words that a voice whose engine is off has not stored."""
        self._note(UnknownId(voice.id), voice.off_reason or "")
        return _default_near(self._catalog, language)

    def _in_span(self, name: str, language: str) -> Voice | None:
        if (name, language) not in self._spans:
            try:
                self._spans[name, language] = self._catalog.find_named(name, language, even_if_off=True)
            except RequestError as error:
                self._spans[name, language] = None
                self._note(UnknownId(name, language), str(error))
        return self._spans[name, language]

    def _note(self, unknown: UnknownId, problem: str) -> None:
        name = " ".join(unknown.name[:LONGEST_SHOWN_ID].split())
        if len(self.unknown) < MOST_NOTED_IDS and all(each.name != name for each in self.unknown):
            self.unknown.append(UnknownId(name, unknown.span_language))
            _LOGGER.warning("Another voice speaks for %r: %s", name, problem)


def _default_near(catalog: Catalog, language: str | None) -> Voice:
    try:
        return catalog.default_in(language)
    except RequestError:
        return catalog.default_in(None)
