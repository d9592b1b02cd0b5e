"""One worker process, as the server sees it."""

import asyncio
import logging
import os
import signal
import socket
import sys
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import psutil

from ...engines.base import Provider
from ...errors import EngineError
from ...messages import Message
from ...models.machine import engine_environment
from ...settings import Settings
from . import messages as m

_LOGGER = logging.getLogger(__name__)

# A worker that uses no CPU and reads nothing for this long is stuck.
STALLED_SECONDS = 10
# One that is busy is given far longer, since a single OmniVoice pass can take a minute on a small board.
SPEECHLESS_SECONDS = 240
WATCH_SECONDS = 1

_large_workers: set[int] = set()  # by process id


class WorkerLost(EngineError):
    """The process crashed, was killed or hung."""


class WorkerStopped(WorkerLost):
    """The server ended the process, through no fault of its work."""


class Worker:
    def __init__(
        self,
        title: str,
        process: asyncio.subprocess.Process,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._title = title
        self._process = process
        self._reader = reader
        self._writer = writer
        self._was_stopped = False
        self._last_output = b""
        self._output_reader = asyncio.create_task(self._read_output())

    @classmethod
    async def start(cls, provider: Provider, settings: Settings) -> "Worker":
        try:
            ours, theirs = socket.socketpair()
            with theirs:
                process = await asyncio.create_subprocess_exec(
                    *(
                        sys.executable,
                        "-P",
                        "-m",
                        f"{__package__}.child",
                        provider.name,
                        str(theirs.fileno()),
                    ),
                    stdin=asyncio.subprocess.DEVNULL,
                    stdout=asyncio.subprocess.PIPE,
                    stderr=asyncio.subprocess.STDOUT,
                    pass_fds=[theirs.fileno()],
                    # Out of Ctrl-C's reach. In a session of its own, Linux would disregard its niceness.
                    process_group=0,
                    env=engine_environment(settings.threads),
                )
        except OSError as error:
            raise EngineError(
                Message(
                    "worker.not_started",
                    "No process could be started for {engine} ({detail}). Stop other programs.",
                    engine=provider.title,
                    detail=error.strerror,
                )
            ) from error
        if provider.is_large:
            _large_workers.add(process.pid)
        worker = cls(provider.title, process, *await asyncio.open_unix_connection(sock=ours))
        worker.send(m.Configure(replace(settings, http_key=None, home_assistant_token=None)))
        return worker

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None and not self._reader.at_eof()

    async def run(self, order: m.Order, on_result: Callable[[m.Result], None] = lambda _: None) -> None:
        """Carry out one order to its end, or raise a `PlainError`."""
        self.send(order)
        # A download waits on the network, and a build on another process's lock, for as long as they must.
        while True:
            match await self.receive(lambda: isinstance(order, m.Load)):
                case m.Done(error):
                    if error:
                        raise error
                    return
                case result if isinstance(result, m.Result):
                    on_result(result)

    def send(self, message: m.Message) -> None:
        if not self._writer.is_closing():
            self._writer.write(m.encode(message))

    async def receive(self, should_be_working: Callable[[], bool]) -> m.Message:
        """The next message, or `WorkerLost`. A worker is taken to hang only while it should be working."""
        while isinstance(message := await self._read(should_be_working), m.Log):
            logging.getLogger(message.logger).log(message.level, "%s", message.text)
        return message

    async def close(self) -> None:
        """Stop, after a moment in which to remove unfinished files."""
        self._writer.close()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(m.TIDYING_SECONDS):
                    await self._process.wait()
        finally:
            await self.stop()

    async def stop(self) -> None:
        self._was_stopped = True
        # A worker holds nothing that needs saving, and every file is written by rename.
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._writer.close()
        await self._process.wait()
        _large_workers.discard(self._process.pid)
        await asyncio.wait([self._output_reader])

    async def _read_output(self) -> None:
        """The runtimes print pages of notes that matter only after a crash."""
        assert self._process.stdout is not None
        while printed := await self._process.stdout.read(4096):
            _LOGGER.debug("%s printed: %s", self._title, printed.decode(errors="replace").strip())
            self._last_output = (self._last_output + printed)[-1000:]

    async def _read(self, should_be_working: Callable[[], bool]) -> m.Message:
        began = last_active = time.monotonic()
        activity = None
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(WATCH_SECONDS):
                        header = await self._reader.readexactly(m.LENGTH.size)
                    break
                now, earlier, activity = time.monotonic(), activity, self._activity()
                if not should_be_working():
                    began = last_active = now
                elif activity != earlier:
                    last_active = now
                if now - last_active > STALLED_SECONDS or now - began > SPEECHLESS_SECONDS:
                    raise TimeoutError
            async with asyncio.timeout(STALLED_SECONDS):
                return m.decode(await self._reader.readexactly(*m.LENGTH.unpack(header)))
        except TimeoutError:
            await self.stop()
            raise WorkerLost(
                Message(
                    "worker.hung",
                    "{engine} hung and was stopped. If this repeats, run the checks.",
                    engine=self._title,
                )
            ) from None
        except (asyncio.IncompleteReadError, ConnectionError):
            if self._was_stopped:
                raise WorkerStopped(
                    Message("worker.unloaded", "{engine} was unloaded.", engine=self._title)
                ) from None
            await self.stop()
            raise WorkerLost(self._exit_message()) from None

    def _activity(self) -> object:
        with suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            return process.cpu_times(), process.memory_info().rss
        return None

    def _exit_message(self) -> Message:
        if self._process.returncode == -signal.SIGKILL:
            return Message(
                "worker.killed",
                "The process running {engine} was killed, most often for lack of memory. "
                "If this repeats, run the checks for settings that fit this machine.",
                engine=self._title,
            )
        _LOGGER.error("%s last printed: %s", self._title, self._last_output.decode(errors="replace").strip())
        return Message(
            "worker.crashed",
            "The process running {engine} crashed (status {status}). Run the checks.",
            engine=self._title,
            status=self._process.returncode,
        )


def memory_of_large_workers() -> int:
    """The bytes that would be free again once those that load, build or speak had ended."""
    total = 0
    for pid in list(_large_workers):
        with suppress(psutil.Error):
            memory = psutil.Process(pid).memory_info()
            total += memory.rss - getattr(memory, "shared", 0)  # mapped files count as free already
    return total


@asynccontextmanager
async def temporary_worker(provider: Provider, settings: Settings) -> AsyncIterator[Worker]:
    worker = await Worker.start(provider, settings)
    try:
        yield worker
    finally:
        await worker.close()
