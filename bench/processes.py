"""The processes under test: starting them, asking them, measuring their memory and ending them."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from .errors import BenchError

Command = Sequence[str | Path]

LONGEST_START_SECONDS = 900
# A server has finished warming up when it has used less than this share of a core for this long.
IDLE_SHARE, IDLE_SECONDS = 0.1, 2.5


def _environment(whole: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Without the user's own options, which would change what is measured."""
    return {name: value for name, value in whole.items() if not name.startswith("WYOMING_INDIC_TTS_")}


@dataclass
class Process:
    popen: subprocess.Popen[str]
    log: IO[bytes]

    def failure(self, what: str) -> BenchError:
        self.log.seek(0)
        return BenchError(f"{self.popen.args!r} {what}:\n{self.log.read()[-2000:].decode(errors='replace')}")

    def tree(self) -> list[psutil.Process]:
        if self.popen.poll() is not None:
            raise self.failure("has ended")
        parent = psutil.Process(self.popen.pid)
        return [parent, *parent.children(recursive=True)]

    def peak_megabytes(self) -> float:
        """The sum of the highest resident sizes that it and its living children have had."""
        total = 0
        for member in self.tree():
            with suppress(psutil.Error):
                total += _peak_bytes(member)
        return total / 1e6

    def read_line(self) -> str:
        assert self.popen.stdout
        if not (line := self.popen.stdout.readline()):
            raise self.failure("gave no answer")
        return str(line)

    def ask(self, question: object = None) -> dict[str, float]:
        print(json.dumps(question), file=self.popen.stdin, flush=True)
        return dict(json.loads(self.read_line()))

    def wait_for_port(self, port: int) -> None:
        for _ in range(LONGEST_START_SECONDS * 10):
            self.tree()
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return
            time.sleep(0.1)
        raise self.failure("did not listen")

    def wait_until_idle(self) -> None:
        before = self.cpu_seconds()
        for _ in range(int(LONGEST_START_SECONDS / IDLE_SECONDS)):
            time.sleep(IDLE_SECONDS)
            earlier, before = before, self.cpu_seconds()
            if abs(before - earlier) < IDLE_SHARE * IDLE_SECONDS:
                return
        raise self.failure("never became idle")

    def cpu_seconds(self) -> float:
        total = 0.0
        for member in self.tree():
            with suppress(psutil.Error):
                total += sum(member.cpu_times()[:4])
        return total


def _peak_bytes(process: psutil.Process) -> int:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(found[1]) * 1024
    return int(process.memory_info().rss)


@contextmanager
def running(command: Command, environment: Mapping[str, str] = os.environ) -> Iterator[Process]:
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryFile("a+b") as log,
        subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=log, env=_environment(environment), text=True
        ) as popen,
    ):
        process = Process(popen, log)
        try:
            yield process
        finally:
            with suppress(BenchError, psutil.Error):
                for member in process.tree():
                    with suppress(psutil.Error):
                        member.kill()


def output_of(
    command: Command, environment: Mapping[str, str] = os.environ, show_errors: bool = False
) -> str:
    errors = None if show_errors else subprocess.PIPE
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=errors, env=_environment(environment), text=True
    )
    if done.returncode:
        raise BenchError(f"{command!r} failed:\n{done.stdout[-1000:]}{(done.stderr or '')[-2000:]}")
    return done.stdout


def number_in(output: str, pattern: str) -> float:
    if not (found := re.search(pattern, output)):
        raise BenchError(f"Nothing matches {pattern!r} in:\n{output}")
    return float(found[1])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def confined_to(cores: int) -> Iterator[None]:
    """What is started in this block stays on so many cores, so that a busy one cannot be avoided."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(before)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextmanager
def busy_core() -> Iterator[None]:
    with running([sys.executable, "-uc", "print()\nwhile True: pass"]) as process:
        process.read_line()
        yield
