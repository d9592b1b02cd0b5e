"""Routes for trying a voice."""

import asyncio
import re
from urllib.parse import quote

import yaml
from aiohttp import web

from .. import PROGRAM
from ..audio.pcm import to_wav
from ..errors import RequestError
from ..settings import LONGEST_TEXT
from ..speech.announcer import Announcer
from ..text.languages import LANGUAGES
from ..text.reader import read_aloud
from ..voices.catalog import Voice
from .forms import Form, wav_response


class SpeakingRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/speakers", self._speakers),
            web.post("/api/spoken-form", self._spoken_form),
            web.post("/api/speech", self._speech),
        ]

    async def _speakers(self, request: web.Request) -> web.Response:
        catalog = self._announcer.catalog
        emotions: dict[tuple[str, str], list[str]] = {}
        speakers: dict[str, list[dict[str, object]]] = {code: [] for code in LANGUAGES}
        for voice in catalog.voices():
            own = emotions.setdefault((voice.language, voice.speaker.name), [])
            if voice.emotion:
                own.append(voice.emotion)
            else:
                entry = {"name": voice.speaker.name, "label": voice.label}
                speakers[voice.language].append({**entry, "emotions": own})
        try:
            voice = catalog.find()
            default = {"language": voice.language, "speaker": voice.speaker.name}
        except RequestError:
            default = {}
        languages = [
            {"code": code, "name": each.name, "nativeName": each.native_name, "speakers": speakers[code]}
            for code, each in LANGUAGES.items()
        ]
        return web.json_response({"languages": languages, "default": default})

    async def _spoken_form(self, request: web.Request) -> web.Response:
        text, voice = message_of(await Form.of(request), self._announcer)
        sentences = await asyncio.to_thread(read_aloud, text, voice.language, self._announcer.pronunciations)
        has_emotions = self._announcer.catalog.find(voice.id, speaker="happy").emotion is not None
        rows = [
            {
                "text": sentence.text,
                "language": sentence.language,
                "emotion": (sentence.emotion or voice.emotion) if has_emotions else None,
                "pause": sentence.pause,
            }
            for sentence in sentences
        ]
        return web.json_response({"sentences": rows, "yaml": speak_action(text, voice)})

    async def _speech(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        text, voice = message_of(form, self._announcer)
        # Someone who is trying a voice would rather wait for it than hear the standby, unless it is absent.
        patient = form.flag("patient") or self._announcer.is_ready(voice)
        rendering = await self._announcer.render(text, voice, patient=patient)
        response = wav_response(to_wav(rendering.pcm))
        if rendering.standby_reason:
            response.headers["X-Standby-Reason"] = quote(rendering.standby_reason[:600], errors="replace")
        return response


def message_of(form: Form, announcer: Announcer) -> tuple[str, Voice]:
    text = form.text("text")
    if len(text) > LONGEST_TEXT:
        raise RequestError(f"The text is longer than the limit of {LONGEST_TEXT:,} characters.")
    return text, announcer.catalog.find(form.text("voice"))


class _BlockDumper(yaml.SafeDumper):
    """Writes text of several lines as a block, the way people write it."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def speak_action(text: str, voice: Voice) -> str:
    """The YAML of a Home Assistant action that says `text`."""
    action = {
        "action": "tts.speak",
        "target": {"entity_id": f"tts.{PROGRAM.replace('-', '_')}"},
        "data": {
            "media_player_entity_id": "media_player.your_speaker",
            # Home Assistant would run "{{" or "{%" as a template.
            "message": re.sub(r"\{(?=[{%#])", '{{ "{" }}', text),
            "language": voice.language,
            "options": {"voice": voice.id},
        },
    }
    return yaml.dump(action, Dumper=_BlockDumper, allow_unicode=True, sort_keys=False, width=LONGEST_TEXT)
