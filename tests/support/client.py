"""A small blocking Wyoming client, on the `wyoming` package's own framing."""

import socket
import time
from dataclasses import dataclass, field

import numpy as np
from wyoming.event import Event, read_event, write_event


@dataclass
class Heard:
    """One request's reply."""

    events: list = field(default_factory=list)
    times: list = field(default_factory=list)  # when each event came, by time.monotonic()

    @property
    def types(self):
        """The events' types, with a run of one type as one."""
        kinds = [event.type for event in self.events]
        return [kind for at, kind in enumerate(kinds) if not at or kinds[at - 1] != kind]

    @property
    def pcm(self):
        return b"".join(event.payload for event in self.events if event.type == "audio-chunk")

    @property
    def samples(self):
        return np.frombuffer(self.pcm, "<i2").astype(np.float32) / 32767

    @property
    def seconds(self):
        return len(self.pcm) / 48000

    @property
    def error(self):
        return next((event.data["text"] for event in self.events if event.type == "error"), None)

    @property
    def is_audible(self):
        """It ended normally and is not silence."""
        return self.error is None and "audio-stop" in self.types and float(np.abs(self.samples).max()) > 0.02


class Client:
    def __init__(self, address, timeout=120):
        """`address` is a loopback port or the path of a Unix socket."""
        is_port = isinstance(address, int)
        self.socket = socket.socket(socket.AF_INET if is_port else socket.AF_UNIX)
        self.socket.settimeout(timeout)
        self.socket.connect(("127.0.0.1", address) if is_port else str(address))
        if is_port:
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._file = self.socket.makefile("rwb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._file.close()
        self.socket.close()

    def send(self, kind, **data):
        write_event(Event(kind, data), self._file)

    def receive(self):
        """The next event, or None once the server has closed."""
        return read_event(self._file)

    def listen(self, until="audio-stop", heard=None):
        """Collect events up to `until`, an error or the end of the connection."""
        heard = heard or Heard()
        while event := self.receive():
            heard.events.append(event)
            heard.times.append(time.monotonic())
            if event.type in (until, "error"):
                break
        return heard

    def listen_for_speech(self):
        """Collect events up to the first chunk that is not silence."""
        heard = Heard()
        while not any(self.listen("audio-chunk", heard).events[-1].payload or b""):
            assert heard.events[-1].type == "audio-chunk", heard.error
        return heard

    def ask(self, text, voice=None, **data):
        self.send("synthesize", text=text, **_voice(voice), **data)

    def ask_in_stream(self, chunks, voice=None, **data):
        """As Home Assistant does: the chunks, a copy of the whole text, then the stop."""
        chunks = [chunks] if isinstance(chunks, str) else list(chunks)
        self.send("synthesize-start", **_voice(voice), **data)
        for chunk in chunks:
            self.send("synthesize-chunk", text=chunk)
        self.ask("".join(chunks), voice)
        self.send("synthesize-stop")

    def say(self, text, voice=None, **data):
        self.ask(text, voice, **data)
        return self.listen()

    def stream(self, chunks, voice=None, **data):
        self.ask_in_stream(chunks, voice, **data)
        return self.listen("synthesize-stopped")

    def describe(self):
        """The one TTS program, as a dict."""
        self.send("describe")
        (program,) = self.listen("info").events[-1].data["tts"]
        return program


def _voice(voice):
    if voice is None:
        return {}
    return {"voice": {"name": voice} if isinstance(voice, str) else voice}
