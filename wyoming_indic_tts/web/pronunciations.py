"""Routes for the pronunciations."""

import asyncio
from collections.abc import Callable

from aiohttp import web

from ..messages import Message
from ..speech.announcer import Announcer
from ..text.pronunciations.list_file import checked_entry, parse_list
from ..text.pronunciations.merge import merged
from .forms import ConflictError, Form, json_response


class WouldEmpty(ConflictError):
    code = "empty"


class WouldOverwrite(ConflictError):
    code = "overwrite"


class HasExceptions(ConflictError):
    code = "exceptions"


Change = Callable[[Form], dict[str, object]]


class PronunciationRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._pronunciations = announcer.pronunciations

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/pronunciations", self._list),
            self._route("/api/pronunciations", self._save),
            self._route("/api/pronunciations/add", self._add),
            self._route("/api/pronunciations/remove", self._remove),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        return json_response(await asyncio.to_thread(self._described))

    def _route(self, path: str, change: Change) -> web.RouteDef:
        def locked(form: Form) -> dict[str, object]:
            with self._pronunciations.editing:
                return change(form) | self._described()

        async def handle(request: web.Request) -> web.Response:
            return json_response(await asyncio.to_thread(locked, await Form.of(request)))

        return web.post(path, handle)

    def _save(self, form: Form) -> dict[str, object]:
        edited = form.text("source")
        merge = merged(form.text("basedOn"), edited, self._pronunciations.source())
        if self._pronunciations.entries() and not parse_list(edited).entries and not form.flag("empty"):
            raise WouldEmpty(
                Message(
                    "pronunciations.would-empty",
                    "The editor holds no pronunciation, so saving removes those that it had.",
                )
            )
        if merge.disputed and not form.flag("overwrite"):
            raise WouldOverwrite(
                Message(
                    "pronunciations.disputed",
                    "While you were editing, these were changed elsewhere too: {names}.",
                    names=", ".join(merge.disputed),
                )
            )
        self._pronunciations.save(merge.source)
        return {"takenOver": merge.taken_over}

    def _add(self, form: Form) -> dict[str, object]:
        entry = checked_entry(form.text("written"), form.text("spoken"), form.optional_text("language"))
        exceptions = self._pronunciations.state().in_use.exceptions_to(entry)
        choice = form.optional_text("exceptions")
        if exceptions and choice not in ("keep", "replace"):
            raise HasExceptions(
                Message(
                    "pronunciations.exceptions",
                    "{written} already has a spelling for one language, which would still be used there: {spellings}.",
                    written=entry.written,
                    spellings=", ".join(each.spoken for each in exceptions),
                )
            )
        old = self._pronunciations.add(
            entry.written, entry.spoken, entry.language, everywhere=choice == "replace"
        )
        kept = [] if choice == "replace" else [each.language for each in exceptions]
        return {"replaced": old and old.spoken, "except": kept}

    def _remove(self, form: Form) -> dict[str, object]:
        self._pronunciations.remove(form.text("written"), form.optional_text("language"))
        return {}

    def _described(self) -> dict[str, object]:
        state = self._pronunciations.state()
        entries = [
            {**vars(entry), "except": [each.language for each in state.in_use.exceptions_to(entry)]}
            for entry in state.in_use.entries.values()
        ]
        return {
            "source": state.source,
            "entries": entries,
            "faultyLines": [str(line) for line in state.faulty_lines],
            "problem": state.problem,
            "usingLastGood": state.is_last_good,
            "lastGood": self._pronunciations.last_good_source() if state.problem or not entries else None,
        }
