"""Routes for the library of a household's own voices."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import IO

from aiohttp import web

from ..audio.recording import MOST_BYTES
from ..errors import RequestError
from ..messages import Message
from ..speech.announcer import Announcer
from ..speech.voice_changes import VoiceChanges
from ..voices.household import HouseholdVoice
from ..voices.library import Adjustment
from .forms import ConflictError, Form, json_response, malformed, wav_response
from .uploads import upload_route


class OwnVoiceRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._catalog = announcer.catalog
        self._library = announcer.catalog.library
        self._changes = VoiceChanges(announcer)
        self._sounds = announcer.sounds
        # Ten minutes of sound take a few hundred megabytes to prepare.
        self._adding = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/voices", self._list),
            upload_route("/api/voices/recorded", self._add_recorded),
            web.post("/api/voices/designed", self._add_designed),
            web.post("/api/voices/preset", self._add_preset),
            web.post("/api/voices/adjust", self._adjust),
            web.post("/api/voices/keep", self._keep),
            web.post("/api/voices/discard", self._discard),
            web.post("/api/voices/dependents", self._dependents),
            web.post("/api/voices/remove", self._remove),
            web.post("/api/voices/recording", self._recording),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        contents = self._library.contents()
        design_words = (dict(p.design_words) for p in self._announcer.providers.values() if p.design_words)
        return json_response(
            {
                "voices": [self._described(own) for own in contents.voices],
                "trials": [self._described(own) for own in contents.trials],
                "damaged": [
                    {
                        "folder": contents.place_of(each.path),
                        "name": each.name,
                        "code": each.code,
                        "detail": each.detail,
                    }
                    for each in contents.damage
                ],
                "designWords": next(design_words, None),
                "mostBytes": MOST_BYTES,
                "likeSpeakers": [
                    {"name": each.name, "label": each.label, "languages": each.speaker.languages}
                    for each in self._catalog.speakers()
                ],
            }
        )

    async def _add_recorded(self, form: Form, audio: IO[bytes]) -> web.Response:
        if not form.flag("consent"):
            raise RequestError(
                Message("voices.consent", "Confirm that the speaker has agreed to this use of their voice.")
            )
        language, transcript, rate = form.text("language"), form.text("transcript", ""), form.number("rate")
        add = self._library.add_recorded
        return await self._add(
            form, lambda name, trial: add(name, language, audio.read(), transcript, rate, trial)
        )

    async def _add_designed(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        source = form.text("language"), form.text("description"), form.number("rate")
        return await self._add(form, lambda name, trial: self._library.add_designed(name, *source, trial))

    async def _add_preset(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        like, delivery = form.text("like"), self._adjustment(form)
        return await self._add(
            form, lambda name, trial: self._catalog.add_preset(name, like, delivery, trial=trial)
        )

    async def _add(self, form: Form, add: Callable[[str, bool], HouseholdVoice]) -> web.Response:
        name, trial = form.text("name"), form.flag("trial")
        async with self._adding:
            old = self._library.get(name, trial) or (None if trial else self._library.damage_under(name))
            if old and not form.flag("replace"):
                raise ConflictError(
                    Message("voices.trial-exists", "There is already a trial called {name}.", name=old.name)
                    if trial
                    else Message("voices.exists", "There is already a voice called {name}.", name=old.name)
                )
            return self._finishing(await self._changes.add(name, partial(add, name, trial)))

    async def _adjust(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        name, adjustment = form.text("name"), self._adjustment(form)
        return self._finishing(await self._changes.change(name, adjustment, form.flag("trial")))

    async def _keep(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        return self._finishing(await self._changes.keep(form.text("name"), form.text("trialId")))

    async def _discard(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        await self._changes.discard(form.text("name"), form.text("trialId"))
        return json_response({})

    async def _dependents(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        match form.text("action"):
            case "delete":
                removal = await asyncio.to_thread(self._library.removal, *_target(form))
                effects = await self._changes.effects_of_removing(removal)
            case "keep":
                trial = self._library.trial(form.text("name"), form.text("trialId"))
                self._changes.check_can_replace(trial)
                effects = await self._changes.effects_of_becoming(replace(trial, is_trial=False))
            case "adjust":
                own = self._library.find(form.text("name"))
                effects = await self._changes.effects_of_becoming(self._adjustment(form).applied_to(own))
            case _:
                raise malformed("The request needs 'action' as delete, keep or adjust.")
        rows = [{"code": each.code, "items": each.items} for each in effects]
        return json_response({"effects": rows})

    async def _remove(self, request: web.Request) -> web.Response:
        target = _target(await Form.of(request))
        # Shielded, since a browser that leaves must not stop a delete halfway.
        await asyncio.shield(self._changes.remove(*target))
        return json_response({})

    async def _recording(self, request: web.Request) -> web.Response:
        form = await Form.of(request)
        own = self._library.find(form.text("name"), form.flag("trial"))
        if own.recording is None:
            raise RequestError(
                Message(
                    "voices.no-recording", "{name} was not recorded, and has no recording.", name=own.name
                )
            )
        return wav_response(own.recording.path.read_bytes())

    def _adjustment(self, form: Form) -> Adjustment:
        like = form.optional_text("like")
        return Adjustment(
            form.number("rate"),
            form.whole_number("take"),
            form.optional_text("transcript"),
            form.number("volume"),
            self._sounds.checked(form.optional_text("chime")),
            None if like is None else self._catalog.speaker_for_preset(form.text("name"), like).name,
        )

    def _finishing(self, own: HouseholdVoice) -> web.Response:
        for voice in self._catalog.voices_of(own):
            self._announcer.provide_soon(voice)
        return json_response(self._described(own))

    def _described(self, own: HouseholdVoice) -> dict[str, object]:
        return {
            "name": own.name,
            "kind": own.kind,
            "trial": own.is_trial,
            "trialId": own.trial_id if own.is_trial else None,
            "replaces": own.is_trial
            and bool(self._library.get(own.name) or self._library.damage_under(own.name)),
            "isDefault": self._changes.is_default(own),
            "language": own.language,
            "seconds": own.recording and own.recording.seconds,
            "transcript": own.transcript,
            "description": own.description,
            "take": own.take,
            "rate": own.rate,
            "like": own.like,
            "needsSpeaker": self._catalog.needs_speaker(own),
            "volume": own.volume,
            "chime": own.chime,
            "notes": self._catalog.notes_on(own),
            "speakers": [
                {"id": voice.id, "label": voice.label, "ready": self._announcer.is_ready(voice)}
                for voice in self._catalog.voices_of(own)
            ],
        }


def _target(form: Form) -> tuple[str | None, str | None]:
    """A voice's name, or a damaged one's folder."""
    folder = form.optional_text("folder")
    return (form.text("name"), None) if folder is None else (None, folder)
