"""From a home to the ranked sentences that should be ready. It computes and does not wait, so run it in a thread."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..messages import Message
from ..speech.message_voices import MessageVoices
from ..speech.prepared.found import FoundMessage, FoundSentence
from ..text.lexicon.languages import script_language
from ..text.normalise.secret_codes import HIDDEN
from ..text.reader import Sentence, hide_secrets
from ..voices.catalog import Catalog
from . import assist, reasons
from .actions import Said, Walk
from .home import Home, Question
from .secrecy import harmless_parts, is_secret_throughout, may_be_secret
from .sentences import Kind, Likelihood, sentences_in
from .speech_actions import Speech
from .templates.marks import MARK, Part
from .templates.paths import MOST_STEPS
from .templates.values import TooMuch, Unknown
from .traffic import Pattern

_LOGGER = logging.getLogger(__name__)

MOST_SENTENCES = 3000
MOST_VOICES = 12  # of one message
LONGEST_SHOWN = 600
# Within each kind, the home's own messages come before what Assist might answer.
ASSIST_DISTANCE = 10

_TIER = 10_000  # ranks for each kind of sentence
_STATEMENT = re.compile(r"\{%.*?%\}|\{#.*?#\}", re.S)


@dataclass(frozen=True)
class _Result:
    """The messages of one source, with what they were worked out from."""

    messages: list[FoundMessage]
    called: set[str]
    asked: dict[Question, object]


class Finder:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._voices: object = None  # the catalog's, when the results were worked out
        self._resolved: dict[tuple[str | None, str | None], MessageVoices] = {}
        self._results: dict[object, _Result] = {}

    @property
    def has_stale_voices(self) -> bool:
        return self._voices is not self._catalog.voices()

    def find(self, home: Home, patterns: Sequence[Pattern] = ()) -> list[FoundMessage]:
        if self.has_stale_voices:
            self._voices, self._resolved, self._results = self._catalog.voices(), {}, {}
        earlier, results = self._results, {}

        def result_of(key: object, work: Callable[[Walk], list[FoundMessage]]) -> _Result:
            result = earlier.get(key)
            if not (result and home.agrees_with(result.asked)):
                home.asked, walk = {}, Walk(home)
                result = _Result(work(walk), walk.called - {key}, home.asked)
            home.asked, results[key] = {}, result
            return result

        sources = {entity: result_of(entity, partial(self._in_config, entity)) for entity in home.configs}
        messages = list(_without_repeats(sources))
        for assistant in home.installation.assistants:
            if assistant.engine in home.installation.ours:
                work = partial(self._of_assistant, assistant.name, assistant.reply_language, assistant.voice)
                messages += result_of(assistant, work).messages
        known = {each.key for message in messages for each in message.sentences}
        for pattern in patterns:
            for message in result_of(repr(replace(pattern, day=0)), partial(self._learnt, pattern)).messages:
                nearest = [each for each in message.sentences if each.rank % _TIER == 0]
                messages += [message] if any(each.key not in known for each in nearest) else []
        self._results = results
        return _within_bounds(messages)

    def expand(self, home: Home, line: str, voice_id: str | None) -> FoundMessage:
        walk = Walk(home)
        found = _within_bounds(self._messages(walk, "", [Said({}, Speech(walk.line(line), voice_id), line)]))
        message = found[0] if found else FoundMessage("", line, voice_id or "", (), reasons.FAILS)
        return (
            replace(message, reason=reasons.NO_VARIABLES)
            if message.reason == reasons.FROM_CALLER
            else message
        )

    def _in_config(self, entity: str, walk: Walk) -> list[FoundMessage]:
        source, reason = walk.world.home.name(entity), None
        try:
            walk.automation(entity) if entity.startswith("automation.") else walk.script(entity)
        except Exception as error:
            reason = _reason_for(error, source)
        messages = self._messages(walk, source, walk.said)
        return [*messages, FoundMessage(source, "", "", (), reason)] if reason else messages

    def _of_assistant(self, name: str, language: str, voice: str | None, walk: Walk) -> list[FoundMessage]:
        source = Message("home.assist", "Replies of the assistant {name}", name=name)
        sentences: dict[tuple[str, str], FoundSentence] = {}
        for reply in assist.replies(language, walk.paths, walk.world):
            if isinstance(reply, Unknown):
                continue
            # Home Assistant joins the lines of a reply.
            text = re.sub(r"\s+", " ", walk.paths.text(reply))
            for message in self._messages(walk, source, [Said({}, Speech(text, voice), "")]):
                for each in message.sentences:
                    sentences.setdefault(each.key, replace(each, rank=each.rank + ASSIST_DISTANCE))
        best = tuple(sorted(sentences.values(), key=lambda each: each.rank))
        return (
            [FoundMessage(source, " · ".join(each.text for each in best[:3]) + " …", best[0].voice_id, best)]
            if best
            else []
        )

    def _learnt(self, pattern: Pattern, walk: Walk) -> list[FoundMessage]:
        source = Message("home.learnt", "Learnt from what was said")
        text = "".join(map(walk.paths.text, pattern.values(walk.world)))
        return self._messages(walk, source, [Said({}, Speech(text, pattern.voice), pattern.written)])

    def _messages(self, walk: Walk, source: str, all_said: Sequence[Said]) -> list[FoundMessage]:
        """One text in one voice is one message, however many actions say it."""
        rows: dict[tuple[str, str], FoundMessage] = {}
        walk.paths.steps_left = MOST_STEPS
        for said in all_said:
            try:
                found = list(self._voiced(walk, source, said))
            except Exception as error:
                found = [FoundMessage(source, _shown(said.written, "en"), "", (), _reason_for(error, source))]
            for message in found:
                first = rows.setdefault(key := (message.text, message.voice_id), message)
                best: dict[tuple[str, str], FoundSentence] = {}
                for each in sorted((*first.sentences, *message.sentences), key=lambda each: each.rank):
                    best.setdefault(each.key, each)
                rows[key] = replace(
                    first, sentences=tuple(best.values()), reason=first.reason or message.reason
                )
        return list(rows.values())

    def _voiced(self, walk: Walk, source: str, said: Said) -> Iterator[FoundMessage]:
        paths = walk.paths
        with paths.under(said.guard):
            asked = paths.options(paths.apply(_voice_and_speaker, said.speech.voice, said.speech.speaker))
        for guard, names in asked[:MOST_VOICES]:
            with paths.under(said.guard), paths.under(paths.narrowed(guard)):
                if not isinstance(names, Unknown):
                    yield from self._in_voice(walk, source, said, names)
                elif names.reason:
                    yield FoundMessage(source, _shown(said.written, "en"), "", (), reasons.UNKNOWN_VOICE)

    def _in_voice(
        self, walk: Walk, source: str, said: Said, names: tuple[str | None, str | None]
    ) -> Iterator[FoundMessage]:
        paths = walk.paths
        text = paths.text(said.speech.message)
        paths.spend(len(text) // 10)
        if (whole := paths.marks.parse(text)) is None:
            raise TooMuch
        parts = harmless_parts(whole)
        example = _first_text(parts or whole)
        if names not in self._resolved:
            self._resolved[names] = MessageVoices.for_any_id(self._catalog, *names, None)
        voices = MessageVoices(self._catalog, self._resolved[names].voice, self._resolved[names].follows_text)
        if voices.follows_text:
            voices.move_to_language_of(example)
        voice = voices.voice
        if parts is None or is_secret_throughout(example, voice.language):
            shown = hide_secrets(example, voice.language)
            yield FoundMessage(
                source, shown[:LONGEST_SHOWN] if HIDDEN in shown else HIDDEN, voice.id, (), reasons.SECRET
            )
            return
        shortest = voices.provider(voice).capabilities.shortest_sentence
        found = sentences_in(parts, paths.marks, paths.guard, voice.language, shortest)
        paths.spend(5 * len(found.forms))
        is_urgent = walk.world.occasion.is_alarm or found.is_urgent
        sentences = tuple(
            FoundSentence(form, _voice_of(form, voices), _rank(likelihood, is_urgent))
            for form, likelihood in found.forms.items()
        )
        reason = next(iter(found.reasons), None) if parts is whole else reasons.SECRET
        if not (sentences or reason) and paths.marks.unknowns_in(text):
            reason = reasons.OUT_OF_RANGE
        if sentences or reason:
            shown = _shown(said.written if parts is whole else example, voice.language)
            yield FoundMessage(source, shown, voice.id, sentences, reason)


def _reason_for(error: Exception, source: str) -> Message:
    """Home Assistant also lists an automation that it could not load, in whatever shape it was written."""
    if isinstance(error, TooMuch | RecursionError):
        return reasons.TOO_MUCH
    _LOGGER.debug("%s cannot be followed: %s", source, type(error).__name__)
    return reasons.FAILS


def _rank(likelihood: Likelihood, is_urgent: bool) -> int:
    return (likelihood.kind + (0 if is_urgent else len(Kind))) * _TIER + min(likelihood.distance, _TIER // 2)


def _voice_and_speaker(voice: Any, speaker: Any) -> tuple[str | None, str | None]:
    """Home Assistant sends a speaker only together with a voice."""
    return (str(voice), str(speaker) if speaker else None) if voice else (None, None)


def _voice_of(text: str, voices: MessageVoices) -> str:
    """A `<voice>` span stays in the text, and is resolved when that is read."""
    if voices.follows_text:
        return voices.of(Sentence(text, script_language(text, voices.voice.language), None)).id
    return voices.voice.id


def _first_text(parts: list[Part]) -> str:
    """Return one message that the parts can give, with an ellipsis for what is unknown."""

    def of_choice(texts: Iterator[str]) -> str:
        return next((each for each in texts if each.strip()), "")

    return "".join(
        MARK.sub("…", part) if isinstance(part, str) else of_choice(_first_text(each.parts) for each in part)
        for part in parts
    )


def _shown(written: str, language: str) -> str:
    text = " ".join(written.split())
    if len(text) > LONGEST_SHOWN:
        text = " ".join(_STATEMENT.sub(" ", text).split())[:LONGEST_SHOWN].rpartition(" ")[0] + " …"
    return hide_secrets(text, language)


def _without_repeats(results: dict[str, _Result]) -> Iterator[FoundMessage]:
    """A script that others call is listed only for what it says when it is started in some other way."""
    called = {entity for result in results.values() for entity in result.called}
    seen: set[tuple[str, str]] = set()
    for entity in sorted(results, key=lambda each: each in called):
        for message in results[entity].messages:
            sentences = {each.key for each in message.sentences}
            if entity not in called or not sentences <= seen:
                yield message
            seen |= sentences


def _within_bounds(messages: list[FoundMessage]) -> list[FoundMessage]:
    kept: set[tuple[str, str]] = set()
    secret: set[tuple[str, str]] = set()
    for each in sorted(
        (each for message in messages for each in message.sentences), key=lambda each: each.rank
    ):
        if len(kept) == MOST_SENTENCES:
            break
        (secret if may_be_secret(each.text, each.voice_id.partition("-")[0]) else kept).add(each.key)

    def bounded(message: FoundMessage) -> FoundMessage:
        keys = [each.key for each in message.sentences]
        if kept.issuperset(keys):
            return message
        sentences = tuple(each for each in message.sentences if each.key in kept)
        reason = reasons.NO_ROOM if secret.isdisjoint(keys) else reasons.SECRET
        return replace(message, sentences=sentences, reason=message.reason or reason)

    return [*map(bounded, messages)]
