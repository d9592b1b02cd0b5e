"""The process in which an engine runs, so that a native crash costs one phrase and not the socket."""

import logging
import os
import queue
import signal
import socket
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from ...engines import provider_for
from ...engines.speaking import Engine
from ...errors import EngineError, ModelError, PlainError
from ...files import is_disk_full
from . import messages as m

_LOGGER = logging.getLogger("wyoming_indic_tts.speech.workers.child")

SECONDS_BETWEEN_REPORTS = 0.5
STOP_SIGNALS = 10


class _Parent(logging.Handler):
    def __init__(self, link: socket.socket) -> None:
        super().__init__()
        self._link = link
        self._incoming: BinaryIO = link.makefile("rb")
        self._sending = threading.Lock()
        self._last_report = 0.0

    def receive(self) -> m.Message:
        try:
            (length,) = m.LENGTH.unpack(self._incoming.read(m.LENGTH.size))
            return m.decode(self._incoming.read(length))
        except Exception:
            # However the parent ended, gigabytes of model must not outlive it.
            # A signal that comes just before a blocking read waits for the read to end, so it is repeated.
            for _ in range(STOP_SIGNALS):
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
                time.sleep(m.TIDYING_SECONDS / STOP_SIGNALS)
            os._exit(0)

    def send(self, message: m.Message) -> None:
        with self._sending, suppress(OSError):
            self._link.sendall(m.encode(message))

    def report(self, message: m.Message) -> None:
        if time.monotonic() - self._last_report >= SECONDS_BETWEEN_REPORTS:
            self._last_report = time.monotonic()
            self.send(message)

    def progress(self, task: str, done: int, total: int) -> None:
        (self.report if 0 < done < total else self.send)(m.Step(task, done, total))

    def emit(self, record: logging.LogRecord) -> None:
        self.send(m.Log(record.name, record.levelno, self.format(record)))


class _Cancellation:
    def __init__(self, parent: _Parent) -> None:
        self._parent = parent
        self.requested = False

    def is_set(self) -> bool:
        self._parent.report(m.Alive())
        return self.requested


def _unwind(*_: object) -> None:
    """End by way of every `finally`, which is where unfinished downloads and builds are removed."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit


class _Child:
    def __init__(self, parent: _Parent, engine: str, configuration: m.Configure) -> None:
        self._parent = parent
        self._data_dir = configuration.settings.data_dir
        self._provider = provider_for(engine, configuration.settings)
        self._engine: Engine | None = None
        self._orders: queue.SimpleQueue[tuple[m.Message, _Cancellation]] = queue.SimpleQueue()

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while True:
            order, cancelled = self._orders.get()
            try:
                self._obey(order, cancelled)
                self._parent.send(m.Done())
            except Exception as error:
                _LOGGER.debug("%s failed", self._provider.title, exc_info=True)
                self._parent.send(m.Done(self._in_plain_words(error)))

    def _listen(self) -> None:
        latest = _Cancellation(self._parent)
        while True:
            message = self._parent.receive()
            if isinstance(message, m.Cancel):
                latest.requested = True
            else:
                latest = _Cancellation(self._parent)
                self._orders.put((message, latest))

    def _obey(self, order: m.Message, cancelled: _Cancellation) -> None:
        match order:
            case m.Load():
                self._engine = self._provider.load()
            case m.Speak(phrase):
                assert self._engine is not None
                with closing(self._engine.speak(phrase, cancelled)) as chunks:
                    for chunk in chunks:
                        self._parent.send(m.Audio(chunk))
            case m.Provide(speaker, language):
                # Building takes minutes, during which another engine or the standby has to speak.
                os.nice(5)
                signal.signal(signal.SIGTERM, _unwind)
                self._provider.provide(speaker, language, self._parent.progress)
            case m.Examine():
                for finding in self._provider.examine():
                    self._parent.send(finding)

    def _in_plain_words(self, error: Exception) -> PlainError:
        title = self._provider.title
        if isinstance(error, PlainError):
            return error
        if isinstance(error, MemoryError):
            return ModelError(f"{title} ran out of memory. Stop other programs or raise the memory limit.")
        if is_disk_full(error):
            return ModelError(
                f"The disk of {self._data_dir} is full. Free some space or choose another --data-dir."
            )
        if isinstance(error, OSError) and error.strerror:
            return ModelError(
                f"{title} cannot use {error.filename or self._data_dir}: {error.strerror}. "
                "Check that the data folder is whole and writable."
            )
        _LOGGER.error("%s failed unexpectedly", title, exc_info=error)
        return EngineError(f"{title} failed unexpectedly. See the log, and run `wyoming-indic-tts doctor`.")


def main() -> None:
    engine, descriptor = sys.argv[1:]
    parent = _Parent(socket.socket(fileno=int(descriptor)))
    configuration = parent.receive()
    assert isinstance(configuration, m.Configure)
    # The libraries' own warnings repeat what we say in plain words.
    logging.basicConfig(handlers=[parent], level=logging.ERROR, format="%(message)s")
    logging.getLogger("wyoming_indic_tts").setLevel(
        logging.DEBUG if configuration.settings.debug else logging.INFO
    )
    # When memory runs out, the kernel should take this process before the server or Home Assistant.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("800")
    with suppress(SystemExit):
        _Child(parent, engine, configuration).serve()
    os._exit(0)


if __name__ == "__main__":
    main()
