"""The actions that speak, and which of their words reach our entity, in which voice."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any
from urllib.parse import unquote_plus

import yaml

from .home import Home
from .templates.paths import Paths
from .templates.values import Guard, NotKnown, Uncertain, Unknown, checked, either
from .triggers import entities_targeted, listed

_SATELLITE_FIELDS = {
    "assist_satellite.announce": ("message", "media_id"),
    "assist_satellite.start_conversation": ("start_message", "start_media_id"),
    "assist_satellite.ask_question": ("question", "question_media_id"),
}
_CHIME_TTS = ("chime_tts.say", "chime_tts.say_url")
_ADDRESS = re.compile(r"media-source://tts/([^?]*)\?([^#]*)")

Fields = Callable[[str], Any]  # the value of one of an action's fields, or None


@dataclass(frozen=True)
class Speech:
    """Each may be a choice, or unknown."""

    message: Any
    voice: Any = None
    speaker: Any = None


def may_speak(action: str) -> bool:
    return action in ("tts.speak", *_SATELLITE_FIELDS, *_CHIME_TTS) or action.endswith(".play_media")


class SpeechActions:
    def __init__(self, home: Home, paths: Paths) -> None:
        self._home = home
        self._paths = paths

    def said_by(self, action: str, field: Fields) -> Iterator[tuple[Guard, Speech]]:
        if action == "tts.speak":
            if (guard := self._when_ours(field)) is not None:
                options = field("options")
                yield (
                    guard,
                    Speech(field("message"), self._part(options, "voice"), self._part(options, "speaker")),
                )
        elif action in _SATELLITE_FIELDS:
            text, media = map(field, _SATELLITE_FIELDS[action])
            yield from self._in_media(field("preannounce_media_id"))
            yield from self._in_media(media)
            if any(not side for _, side in self._paths.sides(media)):
                yield from self._by_satellites(text, field)
        elif action in _CHIME_TTS:
            yield from self._by_chime_tts(field)
        else:
            for name in ("media_content_id", "media", "media_id"):
                yield from self._in_media(field(name))

    def by_every_assistant(self, message: Any) -> Iterator[tuple[Guard, Speech]]:
        ours = (each for each in self._home.assistants() if each.engine in self._home.ours())
        return (({}, Speech(message, voice)) for voice in dict.fromkeys(each.voice for each in ours))

    def _part(self, mapping: Any, name: str) -> Any:
        return self._paths.apply(lambda known: known.get(name) if isinstance(known, dict) else None, mapping)

    def _targets(self, field: Fields) -> list[tuple[Guard, Any]]:
        kinds = ("entity_id", "device_id", "area_id", "label_id")

        def entities(*values: Any) -> list[str]:
            if any(isinstance(each, Uncertain) for value in values for each in listed(value)):
                raise NotKnown
            return entities_targeted(dict(zip(kinds, values, strict=True)), self._home)

        return self._paths.options(self._paths.apply(entities, *map(field, kinds)))

    def _when_ours(self, field: Fields) -> Guard | None:
        """An engine that is chosen only as the script runs may be ours."""
        guards = [
            guard
            for guard, entities in self._targets(field)
            if (
                entities.reason
                if isinstance(entities, Unknown)
                else not self._home.ours().isdisjoint(entities)
            )
        ]
        return reduce(either, guards) if guards and self._home.ours() else None

    def _by_satellites(self, message: Any, field: Fields) -> Iterator[tuple[Guard, Speech]]:
        assistants = self._home.assistants()
        preferred = [each for each in assistants if each.is_preferred]
        for guard, entities in self._targets(field):
            if isinstance(entities, Unknown):
                yield from self.by_every_assistant(message) if entities.reason else ()
                continue
            satellites = (each for each in entities if each.startswith("assist_satellite."))
            for name in dict.fromkeys(map(self._home.assistant_of, satellites)):
                for assistant in [each for each in assistants if each.name == name][:1] or preferred:
                    if assistant.engine in self._home.ours():
                        yield guard, Speech(message, assistant.voice)

    def _in_media(self, media: Any) -> Iterator[tuple[Guard, Speech]]:
        for guard, value in self._paths.options(media, "marked"):
            if isinstance(value, dict):
                with self._paths.under(self._paths.narrowed(guard)):
                    found = list(self._in_media(value.get("media_content_id")))
                yield from ((guard | inner, speech) for inner, speech in found)
            elif isinstance(value, str) and "media-source://tts/" in value:
                # A choice within one parameter can stay. One that spans several has to be multiplied out.
                is_whole = all(
                    self._paths.marks.parse(piece) is not None for piece in re.split("[?&]", value)
                )
                for inner, address in [({}, value)] if is_whole else self._paths.options(value, "whole"):
                    yield from ((guard | inner, speech) for speech in self._at_address(address))

    def _at_address(self, address: str) -> Iterator[Speech]:
        if not (found := _ADDRESS.search(re.sub("[\t\r\n]", "", address))):
            return
        pairs = (each.partition("=") for each in found[2].split("&"))
        query = {name.strip(): unquote_plus(value) for name, _, value in pairs}
        if "message" in query and self._when_ours({"entity_id": found[1]}.get) is not None:
            options = self._paths.apply(json.loads, query["tts_options"]) if "tts_options" in query else query
            yield Speech(query["message"], self._part(options, "voice"), self._part(options, "speaker"))

    def _by_chime_tts(self, field: Fields) -> Iterator[tuple[Guard, Speech]]:
        """With no `tts_platform` it uses a default that cannot be read, which may be ours."""
        for guard, message in self._paths.options(field("message"), "marked"):
            segments = _from_yaml(message)
            if not (isinstance(segments, list) and all(isinstance(each, dict) for each in segments)):
                segments = [{"tts": message}]
            for segment in segments:
                engine, voice, options = (
                    segment.get(name, field(name)) for name in ("tts_platform", "voice", "options")
                )
                when = {} if engine is None else self._when_ours({"entity_id": engine}.get)
                if when is not None and self._home.ours():
                    options = self._paths.apply(_from_yaml, options)
                    named = self._part(options, "voice")
                    text = segment.get("tts", segment.get("message"))
                    yield (
                        guard | when,
                        Speech(text, voice if named is None else named, self._part(options, "speaker")),
                    )


def _from_yaml(value: Any) -> Any:
    if not isinstance(value, str) or ":" not in value:
        return value
    try:
        return checked(yaml.safe_load(value))
    except yaml.YAMLError:
        return value
