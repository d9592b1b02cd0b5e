"""The real server with the scripted engine in its workers."""

import json
import os
from contextlib import suppress

from tests.support.paths import ROOT
from tests.support.server import COMMAND, Server, wait_for
from wyoming_indic_tts.speech.cache import HEADER
from wyoming_indic_tts.speech.upkeep.warming import WARM_UP_TEXT


def scripted_environment(limits=None, **extra):
    path = os.pathsep.join([str(ROOT / "tests/support/scripted_site"), str(ROOT)])
    quick_upkeep = {
        "speech.upkeep.timer.ROUND_SECONDS": 0.2,
        "speech.upkeep.home_assistant_cache.STORING_SECONDS": 0.2,
    }
    limits = json.dumps(quick_upkeep | (limits or {}))
    return {
        "PYTHONPATH": path,
        "SHORTENED_LIMITS": limits,
        "WYOMING_INDIC_TTS_VOICE": "en-mio-female",
        "WYOMING_INDIC_TTS_MAX_WAIT": "off",  # or a busy machine would hand a test's phrase to the standby
    } | extra


class ScriptedServer(Server):
    def __init__(self, data_dir, *options, limits=None, command=COMMAND, **env):
        data_dir.mkdir(exist_ok=True)
        super().__init__(data_dir, *options, env=scripted_environment(limits, **env), command=command)

    def journal(self, what="start"):
        path = self.data_dir / "journal"
        entries = map(json.loads, path.read_text().split("\n")[:-1]) if path.exists() else []
        return [entry for entry in entries if entry["what"] == what and entry["text"] != WARM_UP_TEXT]

    def texts(self, what="start"):
        return [entry["text"] for entry in self.journal(what)]

    def wait_for_engine(self, text, what="start"):
        wait_for(lambda: text in self.texts(what), lambda: f"{what} of {text!r}:\n{self.log[-2000:]}")

    def wait_for_rounds(self, count):
        """Of the upkeep. Like the notes "awaited" and "measured", it needs SCRIPTED_EVENTS."""
        wanted = len(self.journal("round")) + count
        wait_for(lambda: len(self.journal("round")) >= wanted, "rounds of upkeep")

    def open_gate(self):
        (self.data_dir / "gate-is-open").touch()

    def begin_test(self):
        for name in ("gate-is-open", "journal"):
            (self.data_dir / name).unlink(missing_ok=True)
        self.log_start = len(self.log)
        return self

    def wait_for_new_log(self, pattern):
        return self.wait_for_log(pattern, getattr(self, "log_start", 0))

    def cached(self):
        return set(self.data_dir.glob("cache/*.pcm"))

    def wait_until_cached(self, heard, phrases=1):
        """A phrase reaches the disk after its whole message has been heard."""

        def are_stored():
            with suppress(FileNotFoundError):  # evicted meanwhile
                return (
                    sum(entry.read_bytes()[HEADER.size :] in heard.pcm for entry in self.cached()) >= phrases
                )

        wait_for(are_stored, "the cache")
        return heard
