"""The process in which an engine runs, so that a native crash costs one phrase and not the socket."""

import logging
import os
import queue
import signal
import socket
import sys
import threading
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from ...engines import provider_for
from ...errors import EngineError, ModelError, PlainError
from ...files import is_disk_full
from ...messages import Message
from . import messages as m
from .scheduler import Scheduler
from .throttle import Throttle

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
        self._task = ""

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
        is_new, self._task = task != self._task, task
        (self.report if 0 < done < total and not is_new else self.send)(m.Step(task, done, total))

    def emit(self, record: logging.LogRecord) -> None:
        self.send(m.Log(record.name, record.levelno, self.format(record)))


def _unwind(*_: object) -> None:
    """End by way of every `finally`, which is where unfinished downloads and builds are removed."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit


class _Child:
    def __init__(self, parent: _Parent, engine: str, configuration: m.Configure) -> None:
        self._parent = parent
        self._provider = provider_for(engine, configuration.settings)
        self._scheduler: Scheduler | None = None
        self._inbox: queue.SimpleQueue[m.Message] = queue.SimpleQueue()
        self._throttle = Throttle(configuration.settings.threads)

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        is_busy = False
        while True:
            message = self._next_message(is_busy)
            if message is None:
                is_busy = self._step()
            elif isinstance(message, m.Instruction):
                assert self._scheduler is not None
                self._scheduler.obey(message)
                is_busy = True
            else:
                try:
                    self._obey(message)
                    self._parent.send(m.Done())
                except Exception as error:
                    self._parent.send(m.Done(self._in_plain_words(error)))

    def _next_message(self, is_busy: bool) -> m.Message | None:
        """None means that it is time for a model step. A message ends a rest at once."""
        if not is_busy:
            return self._inbox.get()
        assert self._scheduler is not None
        while self._inbox.empty() and self._scheduler.is_idle_work and (seconds := self._throttle.rest()):
            self._scheduler.pause()
            self._parent.report(m.Alive())
            with suppress(queue.Empty):
                return self._inbox.get(timeout=seconds)
        return None if self._inbox.empty() else self._inbox.get()

    def _step(self) -> bool:
        assert self._scheduler is not None
        with self._throttle.working() if self._scheduler.is_idle_work else nullcontext():
            is_busy = self._scheduler.step()
        if is_busy:
            self._parent.report(m.Alive())
        return is_busy

    def _listen(self) -> None:
        while True:
            self._inbox.put(self._parent.receive())

    def _obey(self, order: m.Message) -> None:
        match order:
            case m.Load():
                self._scheduler = Scheduler(self._provider.load(), self._parent.send, self._in_plain_words)
            case m.Provide(speaker, language, requirement):
                # Building takes minutes, during which another engine or the standby has to speak.
                os.nice(5)
                signal.signal(signal.SIGTERM, _unwind)
                self._provider.provide(speaker, language, self._parent.progress, requirement)
            case m.Examine():
                for finding in self._provider.examine():
                    self._parent.send(finding)

    def _in_plain_words(self, error: Exception) -> PlainError:
        title = self._provider.title
        _LOGGER.debug("%s failed", title, exc_info=error)
        if isinstance(error, PlainError):
            return error
        if isinstance(error, MemoryError):
            return ModelError(
                Message(
                    "worker.out_of_memory",
                    "{engine} ran out of memory. Stop other programs or raise the memory limit.",
                    engine=title,
                )
            )
        if is_disk_full(error):
            return ModelError(
                Message("worker.disk_full", "The disk that holds the data folder is full. Free some space.")
            )
        if isinstance(error, OSError) and error.strerror:
            return ModelError(
                Message(
                    "worker.files",
                    "{engine} cannot use {path}: {detail}. Check that the data folder is whole and writable.",
                    engine=title,
                    path=str(error.filename or "its files"),
                    detail=error.strerror,
                )
            )
        _LOGGER.error("%s failed unexpectedly", title, exc_info=error)
        return EngineError(
            Message(
                "worker.unexpected",
                "{engine} failed unexpectedly. See the log, and run the checks.",
                engine=title,
            )
        )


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
