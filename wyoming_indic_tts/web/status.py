"""Routes for the server's state, its engines, its recent messages and `doctor`."""

import asyncio
import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from aiohttp import web

from .. import __version__
from ..doctor.report import examine
from ..engines.base import CheckResult, Provider
from ..errors import RequestError
from ..home_assistant import HomeAssistant
from ..messages import Message
from ..speech.announcer import Announcer
from ..speech.engine_status import EngineStatus
from ..speech.upkeep.home_assistant_cache import HomeAssistantCache
from .forms import Form, json_response

_LOGGER = logging.getLogger(__name__)

Section = Literal["voices", "pronunciations", "prepared"]
Verdict = Literal["failing", "working", "incomplete", "warning", "ready"]


class StatusRoutes:
    def __init__(
        self, announcer: Announcer, home_assistant: HomeAssistant, cache_policy: HomeAssistantCache
    ) -> None:
        self._home_assistant = home_assistant
        self._cache_policy = cache_policy
        self._announcer = announcer
        self._providers = {each.name: each for each in (*announcer.providers.values(), *announcer.standbys)}
        self._examination: asyncio.Task[None] | None = None
        self._findings: list[CheckResult] = []
        self._examined_at: float | None = None

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/status", self._status),
            web.get("/api/history", self._history),
            web.post("/api/engines/start", self._start_engine),
            web.post("/api/cache-cleared", self._cache_cleared),
            web.post("/api/doctor", self._start_doctor),
        ]

    async def _status(self, request: web.Request) -> web.Response:
        status = await asyncio.to_thread(self._status_on_disk)
        if await self._announcer.prepared.has_trouble():
            status["attention"].append("prepared")
        status |= {
            "home": self._home_assistant.status(),
            "cache_advice": self._cache_policy.advice,
            "doctor": {
                "running": self._examination is not None,
                "findings": self._findings,
                "finished_at": self._examined_at,
            },
            "version": __version__,
        }
        return json_response({**status, "verdict": _verdict(status)})

    def _status_on_disk(self) -> dict[str, Any]:
        """The part that looks at files, and so must stay off the event loop."""
        damage: dict[Section, object] = {
            "voices": self._announcer.catalog.library.contents().damage,
            "pronunciations": self._announcer.pronunciations.state().problem,
        }
        return {
            **self._announcer.status(),
            "engines": [self._engine_status(provider) for provider in self._providers.values()],
            "machine": self._announcer.setup.outlook(),
            "attention": [section for section, found in damage.items() if found],
        }

    def _engine_status(self, provider: Provider) -> EngineStatus:
        """Its files may all be there, and its last phrase have failed."""
        status = self._announcer.setup.engine_status(provider)
        failure = self._announcer.synthesizer.failures.get(provider.name)
        return (
            replace(status, state="failed", detail=failure) if failure and status.state == "ready" else status
        )

    async def _history(self, request: web.Request) -> web.Response:
        return json_response({"messages": self._announcer.history.messages()})

    async def _start_engine(self, request: web.Request) -> web.Response:
        provider = self._providers.get((await Form.of(request)).text("engine"))
        if provider is None:
            raise RequestError(Message("page.engine-off", "That engine is not turned on. Reload the page."))
        self._announcer.setup.retry(provider)
        return await self._status(request)

    async def _cache_cleared(self, request: web.Request) -> web.Response:
        self._cache_policy.note_cleared()
        return await self._status(request)

    async def _start_doctor(self, request: web.Request) -> web.Response:
        """It can outlast a proxy's patience, so its findings come with the status."""
        if self._examination is None:
            self._findings = []
            self._examination = asyncio.create_task(self._examine())
        return await self._status(request)

    async def _examine(self) -> None:
        try:
            self._findings = await examine(self._announcer.settings, server=self._announcer)
        except Exception as error:
            _LOGGER.exception("The checks did not finish")
            self._findings = [
                CheckResult(
                    Message("page.checks", "Checks"),
                    "failed",
                    Message("page.checks-unfinished", "They did not finish: {cause}", cause=str(error)),
                )
            ]
        finally:
            self._examination, self._examined_at = None, time.time()


def _verdict(status: Mapping[str, Any]) -> Verdict:
    """The worst that can be said. An optional engine or an unknown voice id loses no message, so it is no fault."""
    states = {engine.state for engine in status["engines"]}
    checks = {finding.status for finding in status["doctor"]["findings"]}
    if status["problems"] or status["attention"] or states & {"stalled", "failed"} or "failed" in checks:
        return "failing"
    if status["tasks"] or states & {"contacting", "downloading", "checking", "building"}:
        return "working"
    if states & {"absent", "no-memory"}:
        return "incomplete"
    has_home_trouble = status["home"]["state"] != "none" and status["home"]["detail"]
    return "warning" if has_home_trouble or status["standby_reason"] or "warning" in checks else "ready"
