"""Routes for trying a voice."""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import aclosing

from aiohttp import web

from ..audio.pcm import open_ended_wav_header, to_wav
from ..engines.base import Provider
from ..errors import PlainError, RequestError
from ..messages import Message
from ..speech.announcer import Announcer
from ..speech.clients import UNREAD_SECONDS
from ..speech.message_voices import MessageVoices, UnknownId
from ..speech.output import delivery_of, opening_chime
from ..speech.request import NothingToSay, Request
from ..speech.workers.priority import Priority
from ..text.lexicon.emotions import emotions_of
from ..text.lexicon.languages import LANGUAGES
from ..text.reader import Sentence
from ..voices.catalog import Voice
from .forms import Form, json_response, message_header, wav_response

# A reply of up to this size states its length and how it ended. A longer one is sent as it is made.
LARGEST_WHOLE_REPLY = 8_000_000


class SpeakingRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._under_way: dict[str | None, Request] = {}  # by the ticket that the page sent with it
        self._last_long_reply: dict[str | None, dict[str, str | None]] = {}  # how it ended, likewise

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
            own = emotions.setdefault((voice.language, voice.name), [])
            if voice.emotion:
                own.append(voice.emotion)
            else:
                entry = {"name": voice.name, "label": voice.label}
                speakers[voice.language].append({**entry, "emotions": own})
        try:
            voice = catalog.find()
            default = {"language": voice.language, "speaker": voice.name, "emotion": voice.emotion}
        except RequestError:
            default = {}
        languages = [
            {"code": code, "name": each.name, "nativeName": each.native_name, "speakers": speakers[code]}
            for code, each in LANGUAGES.items()
        ]
        return json_response({"languages": languages, "default": default})

    async def _take(self, request: web.Request) -> web.Response:
        voice = self._announcer.catalog.find(request.query.get("voice"))
        return json_response({"take": self._provider(voice).take_of(voice.speaker, voice.language)})

    async def _change_take(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        voice = self._announcer.catalog.find(form.text("voice"))
        take = await asyncio.to_thread(
            self._provider(voice).redraw, voice.speaker, voice.language, form.whole_number("take")
        )
        self._announcer.provide_soon(voice)
        return json_response({"take": take})

    def _provider(self, voice: Voice) -> Provider:
        return self._announcer.all_providers[voice.speaker.engine]

    async def _spoken_form(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        voice = self._announcer.catalog.find(form.text("voice"), even_if_off=True)
        reader = self._announcer.new_reader(voice)
        reader.feed(form.text("text"))
        reader.finish()
        sentences = await reader.all_sentences()
        if reader.had_words and not any(sentence.text for sentence in sentences):
            raise NothingToSay.despite_words()
        rows = await asyncio.to_thread(self._described, sentences, reader.voices)
        return json_response({"sentences": rows, "urgent": reader.is_urgent})

    def _described(self, sentences: list[Sentence], voices: MessageVoices) -> list[dict[str, object]]:
        if sentences and not (first := sentences[0]).sound:
            chime = opening_chime(voices.of(first), voices.voice)
            if chime:
                opening = Sentence(
                    "", first.language, None, volume=first.volume, sound=chime, voice=first.voice
                )
                sentences = [opening, *sentences]
        return [self._row(sentence, voices) for sentence in sentences]

    def _row(self, sentence: Sentence, voices: MessageVoices) -> dict[str, object]:
        announcer, voice = self._announcer, voices.of(sentence)
        emotion = sentence.emotion or voice.emotion
        has_emotions = self._provider(voice).has_emotions
        is_heard = sentence.text and has_emotions and emotion in emotions_of(sentence.language)
        delivery = delivery_of(announcer.settings, voice, sentence.rate, sentence.volume)
        is_silent = delivery.volume == -math.inf  # which JSON cannot write
        sound, span = sentence.sound, sentence.voice if sentence.text else None
        is_sound_missing = sound and announcer.sounds.samples(sound) is None
        return {
            "text": sentence.text,
            "language": sentence.language,
            "emotion": emotion if is_heard else None,
            "pause": sentence.pause,
            "rate": delivery.rate,
            "volume": None if is_silent else delivery.volume,
            "isSilent": is_silent,
            "sound": sound,
            "sound_problem": str(announcer.sounds.unknown(sound or "")) if is_sound_missing else None,
            "voice": voice.label if span and voice != voices.voice else None,
            "voice_problem": span and UnknownId(span, sentence.language).problem(announcer.catalog),
        }

    async def _speech(self, request: web.Request) -> web.StreamResponse:
        form = await Form.of(request)
        voice = self._announcer.catalog.find(form.text("voice"), even_if_off=True)
        return await self.speak(request, form.text("text"), voice)

    async def speak(self, request: web.Request, text: str, voice: Voice) -> web.StreamResponse:
        """Reply with a message's audio. The request's form may have `wait`, and a `ticket` for its progress."""
        form = await Form.of(request)
        # Someone who is trying a voice would rather wait for it than hear the standby, unless it is absent.
        waits = form.flag("wait") or self._announcer.is_ready(voice)
        speech = self._announcer.begin(voice, waits_for_voice=waits, priority=Priority.PAGE)
        speech.reader.feed(text)
        speech.reader.finish()
        ticket, pcm = form.text("ticket", ""), bytearray()
        self._under_way[ticket] = speech
        try:
            async with aclosing(speech.audio()) as chunks:
                async for chunk in chunks:
                    pcm += chunk
                    if len(pcm) > LARGEST_WHOLE_REPLY:
                        return await self._send_as_made(request, ticket, speech, pcm, chunks)
        finally:
            self._under_way.pop(ticket, None)
        if not speech.outcome.phrases and not any(pcm):
            raise NothingToSay(Message("request.nothing_to_say", "There is nothing to say in this text."))
        response = wav_response(to_wav(bytes(pcm)))
        _name_standby(response, speech)
        return response

    async def _send_as_made(
        self, request: web.Request, ticket: str, speech: Request, start: bytearray, rest: AsyncIterator[bytes]
    ) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "audio/wav"})
        _name_standby(response, speech)
        try:
            await response.prepare(request)
            chunk: bytes | None = open_ended_wav_header() + start
            while chunk:
                async with asyncio.timeout(UNREAD_SECONDS):
                    await response.write(chunk)
                chunk = await anext(rest, None)
        except (PlainError, OSError):
            # Ending the body in the ordinary way would pass a cut clip for a whole one.
            if request.transport:
                request.transport.abort()
        self._last_long_reply = {ticket: {"error": speech.outcome.error, "standby": speech.standby_reason}}
        return response

    async def _progress(self, request: web.Request) -> web.Response:
        ticket = request.query.get("ticket")
        if not (speech := self._under_way.get(ticket)):
            return json_response(self._last_long_reply.get(ticket, {}))
        voice, setup = speech.voice, self._announcer.setup
        waiting_for = (
            None if voice.off_reason else setup.status(self._provider(voice), voice.speaker, voice.language)
        )
        return json_response({"speechSeconds": speech.outcome.speech_seconds, "waitingFor": waiting_for})


def _name_standby(response: web.StreamResponse, speech: Request) -> None:
    if speech.standby_reason:
        response.headers["X-Standby-Reason"] = message_header(speech.standby_reason)
