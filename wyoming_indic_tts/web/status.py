"""Routes for the server's state, its engines, its recent messages and `doctor`."""

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, Literal

from aiohttp import web

from .. import __version__
from ..doctor.report import examine
from ..engines.base import CheckResult, Provider
from ..errors import RequestError
from ..messages import Message
from ..speech.announcer import Announcer
from ..speech.engine_status import EngineStatus
from .forms import Form, json_response

_LOGGER = logging.getLogger(__name__)

Section = Literal["voices", "pronunciations", "prepared"]
Verdict = Literal["failing", "working", "incomplete", "warning", "ready"]


class StatusRoutes:
    def __init__(self, announcer: Announcer) -> None:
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
        status = self._announcer.status()
        engines = [self._engine_status(provider) for provider in self._providers.values()]
        attention = await self._sections_with_damage()
        return json_response(
            {
                **status,
                "engines": [asdict(engine) for engine in engines],
                "attention": attention,
                "verdict": _verdict(status, engines, self._findings, attention),
                "doctor": {
                    "running": self._examination is not None,
                    "findings": [asdict(finding) for finding in self._findings],
                    "finished_at": self._examined_at,
                },
                "version": __version__,
            }
        )

    def _engine_status(self, provider: Provider) -> EngineStatus:
        """Its files may all be there, and its last phrase have failed."""
        status = self._announcer.setup.engine_status(provider)
        failure = self._announcer.synthesizer.failures.get(provider.name)
        return (
            replace(status, state="failed", detail=failure) if failure and status.state == "ready" else status
        )

    async def _sections_with_damage(self) -> list[Section]:
        damage: dict[Section, object] = {
            "voices": self._announcer.catalog.library.faults(),
            "pronunciations": self._announcer.pronunciations.state().problem,
            "prepared": await self._announcer.renderer.listing.has_trouble(),
        }
        return [section for section, found in damage.items() if found]

    async def _history(self, request: web.Request) -> web.Response:
        return json_response({"messages": [asdict(each) for each in self._announcer.history.messages()]})

    async def _start_engine(self, request: web.Request) -> web.Response:
        provider = self._providers.get((await Form.of(request)).text("engine"))
        if provider is None:
            raise RequestError(Message("page.engine-off", "That engine is not turned on. Reload the page."))
        self._announcer.setup.retry(provider)
        return await self._status(request)

    async def _cache_cleared(self, request: web.Request) -> web.Response:
        self._announcer.forget_cache_advice()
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


def _verdict(
    status: dict[str, Any],
    engines: Sequence[EngineStatus],
    findings: Sequence[CheckResult],
    damage: Sequence[Section],
) -> Verdict:
    """The worst that can be said."""
    states = {engine.state for engine in engines}
    checks = {finding.status for finding in findings}
    if status["problems"] or damage or states & {"stalled", "failed"} or "failed" in checks:
        return "failing"
    if status["tasks"] or states & {"contacting", "downloading", "building"}:
        return "working"
    if "absent" in states:
        return "incomplete"
    return "warning" if status["standby_reason"] or "warning" in checks else "ready"
