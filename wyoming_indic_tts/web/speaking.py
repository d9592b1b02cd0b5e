"""Routes for trying a voice."""

import asyncio
import math
import re
from contextlib import aclosing
from urllib.parse import quote

import yaml
from aiohttp import web

from .. import PROGRAM
from ..audio.pcm import pcm_seconds, to_wav
from ..engines.base import Provider
from ..errors import RequestError
from ..settings import LONGEST_TEXT
from ..speech.announcer import Announcer
from ..speech.workers.priority import Priority
from ..text.emotions import emotions_of
from ..text.languages import LANGUAGES
from ..text.reader import Sentence, SentenceReader
from ..voices.catalog import Voice
from .forms import Form, wav_response


class NothingToSay(RequestError):
    code = "nothing-to-say"


class SpeakingRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        # By the ticket that the page sent with its request: the voice, and the audio so far.
        self._under_way: dict[str | None, tuple[Voice, bytearray]] = {}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/speakers", self._speakers),
            web.get("/api/speakers/take", self._take),
            web.post("/api/speakers/take", self._change_take),
            web.post("/api/spoken-form", self._spoken_form),
            web.post("/api/speech", self._speech),
            web.get("/api/speech/progress", self._progress),
        ]

    async def _speakers(self, request: web.Request) -> web.Response:
        catalog = self._announcer.catalog
        emotions: dict[tuple[str, str], list[str]] = {}
        speakers: dict[str, list[dict[str, object]]] = {code: [] for code in LANGUAGES}
        for voice in catalog.voices():
            own = emotions.setdefault((voice.language, _speaker_name(voice)), [])
            if voice.emotion:
                own.append(voice.emotion)
            else:
                entry = {"name": _speaker_name(voice), "label": voice.label}
                speakers[voice.language].append({**entry, "emotions": own})
        try:
            voice = catalog.find()
            default = {"language": voice.language, "speaker": _speaker_name(voice), "emotion": voice.emotion}
        except RequestError:
            default = {}
        languages = [
            {"code": code, "name": each.name, "nativeName": each.native_name, "speakers": speakers[code]}
            for code, each in LANGUAGES.items()
        ]
        return web.json_response({"languages": languages, "default": default})

    async def _take(self, request: web.Request) -> web.Response:
        voice = self._announcer.catalog.find(request.query.get("voice"))
        return web.json_response({"take": self._provider(voice).take_of(voice.speaker, voice.language)})

    async def _change_take(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        voice = self._announcer.catalog.find(form.text("voice"))
        take = await asyncio.to_thread(
            self._provider(voice).redraw, voice.speaker, voice.language, form.whole_number("take")
        )
        self._announcer.provide_soon(voice)
        return web.json_response({"take": take})

    def _provider(self, voice: Voice) -> Provider:
        return self._announcer.providers[voice.speaker.engine]

    async def _spoken_form(self, request: web.Request) -> web.Response:
        text, voice = message_of(await Form.of(request), self._announcer)
        reader = await asyncio.to_thread(self._read, text, voice)
        sentences = reader.sentences
        if voice.chime and sentences and not sentences[0].sound:
            sentences.insert(0, Sentence("", voice.language, None, sound=voice.chime))
        rows = [self._described(sentence, voice) for sentence in sentences]
        return web.json_response(
            {"sentences": rows, "urgent": reader.is_urgent, "yaml": _speak_action(text, voice)}
        )

    def _read(self, text: str, voice: Voice) -> SentenceReader:
        romanised = self._announcer.settings.romanised != "off"
        reader = SentenceReader(voice.language, self._announcer.pronunciations, romanised=romanised)
        reader.feed(text)
        reader.finish()
        return reader

    def _described(self, sentence: Sentence, voice: Voice) -> dict[str, object]:
        emotion = sentence.emotion or voice.emotion
        has_emotions = self._provider(voice).has_emotions
        is_heard = sentence.text and has_emotions and emotion in emotions_of(sentence.language)
        is_silent = sentence.volume == -math.inf  # which JSON cannot write
        return {
            "text": sentence.text,
            "language": sentence.language,
            "emotion": emotion if is_heard else None,
            "pause": sentence.pause,
            "rate": sentence.rate * voice.rate,
            "volume": None if is_silent else sentence.volume + voice.volume,
            "isSilent": is_silent,
            "sound": sentence.sound,
            "isUnknownSound": sentence.sound is not None and not self._announcer.sounds.has(sentence.sound),
        }

    async def _speech(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        text, voice = message_of(form, self._announcer)
        reader = await asyncio.to_thread(self._read, text, voice)
        sounds = self._announcer.sounds
        if not any(each.text or (each.sound and sounds.has(each.sound)) for each in reader.sentences):
            raise NothingToSay("There is nothing to say in this text.")
        # Someone who is trying a voice would rather wait for it than hear the standby, unless it is absent.
        patient = form.flag("patient") or self._announcer.is_ready(voice)
        speech = self._announcer.begin(voice, waits_for_voice=patient, priority=Priority.PAGE)
        speech.reader.feed(text)
        speech.reader.finish()
        ticket, pcm = form.text("ticket", ""), bytearray()
        self._under_way[ticket] = voice, pcm
        try:
            async with aclosing(speech.audio()) as chunks:
                async for chunk in chunks:
                    pcm += chunk
        finally:
            self._under_way.pop(ticket, None)
        response = wav_response(to_wav(bytes(pcm)))
        if speech.standby_reason:
            response.headers["X-Standby-Reason"] = quote(speech.standby_reason[:600], errors="replace")
        return response

    async def _progress(self, request: web.Request) -> web.Response:
        if (ticket := request.query.get("ticket")) not in self._under_way:
            return web.json_response({})
        voice, pcm = self._under_way[ticket]
        waiting_for = self._announcer.setup.status(self._provider(voice), voice.speaker, voice.language)
        return web.json_response({"speechSeconds": pcm_seconds(bytes(pcm)), "waitingFor": waiting_for})


def _speaker_name(voice: Voice) -> str:
    """As in its id: a preset goes by its own name, not by its speaker's."""
    name = voice.id.removeprefix(f"{voice.language}-")
    return name.removesuffix(f"-{voice.emotion}") if voice.emotion else name


def message_of(form: Form, announcer: Announcer) -> tuple[str, Voice]:
    text = form.text("text")
    if len(text) > LONGEST_TEXT:
        raise RequestError(f"The text is longer than the limit of {LONGEST_TEXT:,} characters.")
    return text, announcer.catalog.find(form.text("voice"))


class _Quoted(str):
    """Home Assistant's editor and its core disagree on which bare words are numbers: 0891 is one to the editor."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    _Quoted, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"')
)


def _speak_action(text: str, voice: Voice) -> str:
    """The action that static/yaml.js writes, for programs that call the route."""
    action = {
        "action": "tts.speak",
        "target": {"entity_id": f"tts.{PROGRAM.replace('-', '_')}"},
        "data": {
            "media_player_entity_id": "media_player.your_speaker",
            # Home Assistant would run "{{" or "{%" as a template.
            "message": _Quoted(re.sub(r"\{(?=[{%#])", "{{ '{' }}", text)),
            "language": voice.language,
            "options": {"voice": voice.id},
        },
    }
    return yaml.dump(action, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=math.inf)
