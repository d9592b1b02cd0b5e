"""An open page asks for the status every two seconds, while the same loop is sending speech."""

import asyncio
import json
import sqlite3
import sys
from types import SimpleNamespace

from wyoming_indic_tts.home_assistant import HomeAssistant
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.speech.announcer import Announcer
from wyoming_indic_tts.web.status import StatusRoutes

DISK_CALLS = {"stat", "lstat", "statvfs", "access", "open", "scandir", "listdir"}


def test_a_poll_leaves_the_disk_to_other_threads(tmp_path):
    (tmp_path / "pronunciations.txt").write_bytes(b"Mi = \xff")
    on_the_loop = []

    def note(frame, event, called):
        if event == "c_call" and (
            called.__name__ in DISK_CALLS or isinstance(called.__self__, sqlite3.Connection)
        ):
            on_the_loop.append(f"{called.__name__} in {frame.f_code.co_qualname}")

    async def poll():
        async with Announcer(Settings(tmp_path, local_files_only=True)) as announcer:
            routes = StatusRoutes(
                announcer, HomeAssistant(None, None, announcer), SimpleNamespace(advice=None)
            )
            [status] = [route.handler for route in routes.routes() if route.path == "/api/status"]
            await status(None)  # the first may import modules
            sys.setprofile(note)  # for this thread alone
            try:
                return await status(None)
            finally:
                sys.setprofile(None)

    assert json.loads(asyncio.run(poll()).body)["attention"] == ["pronunciations"]
    assert on_the_loop == []
