"""The moments at which a kill could come. A copy of the folder made at one of them is what the kill would leave."""

import os
import threading
from contextlib import contextmanager

import pytest

from wyoming_indic_tts.speech.prepared.database import Database


@contextmanager
def at_each_step(call, statements=True):
    """Call `call` before and after each file is renamed, before one is deleted, and before each change of a row."""
    state = threading.local()

    def now():
        if not getattr(state, "is_inside", False):
            state.is_inside = True
            try:
                call()
            finally:
                state.is_inside = False

    def around(function, and_after):
        def wrapped(*arguments, **options):
            now()
            function(*arguments, **options)
            if and_after:
                now()

        return wrapped

    def traced(*arguments, connect=Database._connect):
        db = connect(*arguments)
        db.set_trace_callback(lambda sql: sql.startswith(("UPDATE note", "DELETE FROM entry")) and now())
        return db

    with pytest.MonkeyPatch.context() as patch:
        for name in ("rename", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, around(getattr(os, name), name == "replace"))
        if statements:
            patch.setattr(Database, "_connect", traced)
        yield
