"""A real Home Assistant core as a client. Import the `home_assistant` fixture: one core serves a module."""

import base64
import io
import json
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av
import numpy as np
import pytest

from tests.support.paths import tool

SATELLITE = {"preferred_sample_rate": 16000, "preferred_sample_channels": 1, "preferred_sample_bytes": 2}


class HomeAssistantError(Exception):
    pass


@dataclass
class Clip:
    """What a media player received."""

    body: bytes
    status: int = 200
    first_byte_seconds: float | None = None
    complaints: tuple = ()  # warnings in Home Assistant's log: a failure in mid-stream is still HTTP 200

    @cached_property
    def _decoded(self):
        with av.open(io.BytesIO(self.body)) as container:
            stream = container.streams.audio[0]
            mono = av.AudioResampler("flt", "mono", stream.rate)
            pieces = [
                out.to_ndarray()[0] for frame in container.decode(stream) for out in mono.resample(frame)
            ]
            return container.format.name, stream.rate, np.concatenate(pieces)

    @property
    def format(self):
        """Such as ("flac", 16000)."""
        return self._decoded[:2]

    @property
    def samples(self):
        return self._decoded[2]

    @property
    def seconds(self):
        return len(self.samples) / self.format[1]

    def assert_audible(self):
        assert (self.status, list(self.complaints)) == (200, [])
        assert np.count_nonzero(np.abs(self.samples) > 0.01) > 0.05 * self.format[1]
        return self


class HomeAssistant:
    """`call` reaches every method of `Driver` in home_assistant_core.py."""

    def __init__(self, folder):
        self.folder = folder
        self._log = folder / "core.log"
        command = [
            tool("home-assistant") / "bin/python",
            "-P",
            Path(__file__).with_name("home_assistant_core.py"),
        ]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [*command, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def call(self, command, **arguments):
        print(json.dumps({"command": command, "arguments": arguments}), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        assert line, f"Home Assistant stopped:\n{self._log.read_text()[-3000:]}"
        reply = json.loads(line)
        if "error" in reply:
            raise HomeAssistantError(reply["error"])
        return reply["result"]

    @contextmanager
    def connected(self, port):
        """Add the server at this loopback port as a user would, and yield the id of its TTS entity."""
        entity = self.call("add", port=port)
        try:
            yield entity
        finally:
            self.call("remove", entity=entity)
            self.call("clear_cache")

    def voices(self, entity):
        """{language tag: {voice id: label}}, in the order of Home Assistant's lists."""
        return self.call("describe", entity=entity)["voices"]

    def poll(self, entity):
        """Run now the refresh that Home Assistant runs every 30 s."""
        self.call("poll", entity=entity)

    def begin(self, entity, text, language, cache=False, **options):
        """Call `tts.speak` and start playing; `finish` returns the clip."""
        data = {
            "media_player_entity_id": "media_player.stand_in",
            "message": text,
            "language": language,
            "cache": cache,
            "options": options,
        }
        self.call(
            "begin_actions", actions=[{"action": "tts.speak", "target": {"entity_id": entity}, "data": data}]
        )

    def finish(self):
        reply = self.call("finish")
        return Clip(**reply | {"body": base64.b64decode(reply["body"])})

    def speak(self, entity, text, language, cache=False, **options):
        self.begin(entity, text, language, cache, **options)
        return self.finish()

    def stream(self, entity, text, language, **options):
        """Speak text that arrives in pieces, as a language model's reply does."""
        self.call("begin_stream", entity=entity, text=text, language=language, options=options)
        return self.finish()

    def cached_clips(self):
        return [Clip(Path(name).read_bytes()) for name in self.call("cache_files")]

    def stop(self):
        self._process.kill()  # nothing in it is worth the seconds of an orderly stop
        self._process.communicate()


@pytest.fixture(scope="module")
def home_assistant(tmp_path_factory):
    core = HomeAssistant(tmp_path_factory.mktemp("home-assistant"))
    yield core
    core.stop()
