"""Routes for the library of a household's own voices."""

import asyncio

from aiohttp import web

from ..audio.recording import MOST_BYTES, TOO_LARGE
from ..engines.omnivoice.design_words import DESIGN_WORDS
from ..errors import RequestError
from ..speech.announcer import Announcer
from ..voices.household import HouseholdVoice
from .forms import ConflictError, Form, error_response, wav_response

_MOST_UPLOAD_BYTES = MOST_BYTES + 2**17  # the other fields come with the recording


class OwnVoiceRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._catalog = announcer.catalog
        self._library = announcer.catalog.library
        # Ten minutes of sound take a few hundred megabytes to prepare.
        self._adding = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/voices", self._list),
            web.post("/api/voices/recorded", self._add_recorded),
            web.post("/api/voices/designed", self._add_designed),
            web.post("/api/voices/adjust", self._adjust),
            web.post("/api/voices/remove", self._remove),
            web.post("/api/voices/recording", self._recording),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        can_design = "omnivoice" in self._announcer.settings.engines
        return web.json_response(
            {
                "voices": [self._described(own) for own in self._library.voices()],
                "faults": self._library.faults(),
                "designWords": dict(DESIGN_WORDS) if can_design else None,
                "mostBytes": MOST_BYTES,
            }
        )

    async def _add_recorded(self, request: web.Request) -> web.Response:
        if (request.content_length or 0) > _MOST_UPLOAD_BYTES:
            return error_response(TOO_LARGE, 413)
        try:
            fields = await request.clone(client_max_size=_MOST_UPLOAD_BYTES).post()
        except web.HTTPRequestEntityTooLarge:  # ingress streams an upload without its length
            return error_response(TOO_LARGE, 413)
        except (ValueError, LookupError):
            raise RequestError("The upload did not arrive whole. Try again.") from None
        form, upload = Form(fields), fields.get("audio")
        if not isinstance(upload, web.FileField):
            raise RequestError("Record the speaker, or choose a recording.")
        with upload.file:
            if not form.flag("consent"):
                raise RequestError("Confirm that the speaker has agreed to this use of their voice.")
            async with self._adding:
                name, language, rate = self._new_voice(form)
                audio, transcript = upload.file.read(), form.text("transcript", "")
                own = await asyncio.to_thread(
                    self._library.add_recorded, name, language, audio, transcript, rate
                )
        return self._finishing(own)

    async def _add_designed(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        async with self._adding:
            name, language, rate = self._new_voice(form)
            description = form.text("description")
            own = await asyncio.to_thread(self._library.add_designed, name, language, description, rate)
        return self._finishing(own)

    async def _adjust(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        changes = form.number("rate"), form.whole_number("take")
        return self._finishing(await asyncio.to_thread(self._library.adjust, form.text("name"), *changes))

    async def _remove(self, request: web.Request) -> web.Response:
        await asyncio.to_thread(self._library.remove, (await Form.of(request)).text("name"))
        return web.json_response({})

    async def _recording(self, request: web.Request) -> web.Response:
        own = self._library.find((await Form.of(request)).text("name"))
        if own.recording is None:
            raise RequestError(f"{own.name} was designed, and has no recording.")
        return wav_response(own.recording.path.read_bytes())

    def _new_voice(self, form: Form) -> tuple[str, str, float]:
        name, rate = form.text("name"), form.number("rate")
        if (old := self._library.get(name)) and not form.flag("replace"):
            raise ConflictError(f"There is already a voice called {old.name}.")
        return name, form.text("language"), 1.0 if rate is None else rate

    def _finishing(self, own: HouseholdVoice) -> web.Response:
        for voice in self._catalog.voices_of(own):
            self._announcer.provide_soon(voice)
        return web.json_response(self._described(own))

    def _described(self, own: HouseholdVoice) -> dict[str, object]:
        return {
            "name": own.name,
            "language": own.language,
            "seconds": own.recording and own.recording.seconds,
            "transcript": own.transcript,
            "description": own.description,
            "take": own.take,
            "rate": own.rate,
            "notes": self._catalog.notes_on(own),
            "speakers": [
                {"id": voice.id, "label": voice.label, "ready": self._announcer.is_ready(voice)}
                for voice in self._catalog.voices_of(own)
            ],
        }
