"""Routes for the server's status and `doctor`."""

import asyncio
import logging
from dataclasses import asdict

from aiohttp import web

from .. import __version__
from ..doctor.report import examine
from ..engines.base import CheckResult
from ..speech.announcer import Announcer

_LOGGER = logging.getLogger(__name__)


class StatusRoutes:
    def __init__(self, announcer: Announcer) -> None:
        self._announcer = announcer
        self._examination: asyncio.Task[None] | None = None
        self._findings: list[CheckResult] = []

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/status", self._status),
            web.post("/api/cache-cleared", self._cache_cleared),
            web.post("/api/doctor", self._start_doctor),
        ]

    async def _status(self, request: web.Request) -> web.Response:
        doctor = {"running": self._examination is not None, "findings": list(map(asdict, self._findings))}
        return web.json_response({**self._announcer.status(), "doctor": doctor, "version": __version__})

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
            self._findings = await examine(self._announcer.settings)
        except Exception as error:
            _LOGGER.exception("The checks did not finish")
            self._findings = [CheckResult("Checks", "failed", f"They did not finish: {error}")]
        finally:
            self._examination = None
