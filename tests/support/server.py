"""The real server, as a process of its own on loopback."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.client import Client

COMMAND = (sys.executable, "-m", "wyoming_indic_tts")


def wait_for(condition, what="the condition", seconds=90):
    """Poll until `condition` gives something true, and return that. The limit only catches a hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.02)
    return result


def has_ended(process):
    """An orphan stays a zombie until something reaps it, which may be at any moment."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def environment(data_dir, online=False, **extra):
    """Nothing is downloaded unless a test asks for that."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("WYOMING_INDIC_TTS_")
    }
    ours = {
        "WYOMING_INDIC_TTS_DATA_DIR": str(data_dir),
        "WYOMING_INDIC_TTS_LOCAL_FILES_ONLY": str(not online),
        "WYOMING_INDIC_TTS_MAX_WAIT": "off",  # or a busy machine would hand a twin's phrase to the standby
    }
    return inherited | ours | extra


def run_command(data_dir, *arguments, stdin=b"", online=False, env=None, command=COMMAND):
    """Run the command line; the result's output is text."""
    done = subprocess.run(
        [*command, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        env=environment(data_dir, online, **(env or {})),
        capture_output=True,
    )
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    return done


class Server:
    """`with Server(data_dir, "--engine", "espeak") as server: server.say("Hello")`"""

    def __init__(self, data_dir, *options, online=False, env=None, command=COMMAND):
        self.data_dir = Path(data_dir)
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*command, "serve", "--uri", "tcp://127.0.0.1:0", *map(str, options)],
            env=environment(data_dir, online, **(env or {})),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
        )
        try:
            uri = self.wait_for_log(r"is listening on (\S+)\n")[1]
        except BaseException:
            self.stop()
            raise
        self.port = int(uri.rpartition(":")[2]) if uri.startswith("tcp") else None
        self._address = self.port or uri.removeprefix("unix://")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            print(self.log[-6000:])  # pytest shows it only for a failure

    @property
    def log(self):
        return Path(self._log.name).read_text(errors="replace")

    def wait_for_log(self, pattern, after=0, seconds=90):
        def found():
            has_exited = self.process.poll() is not None
            match = re.search(pattern, self.log[after:])
            assert match or not has_exited, f"the server exited:\n{self.log}"
            return match

        return wait_for(found, lambda: f"{pattern!r} in:\n{self.log[-3000:]}", seconds)

    def stood_in(self, after=0):
        """The voices that the standby spoke for. Each is logged before its audio is sent."""
        return re.findall(r"speaks in place of (\S+):", self.log[after:])

    @property
    def http_port(self):
        return int(self.wait_for_log(r"routes are at \S+:(\d+)/v1")[1])

    def call_page(self, route, **fields):
        """The body of the page's reply; with fields, to a POST."""
        page = self.wait_for_log(r"The page is at (\S+),")[1]
        request = urllib.request.Request(page + route, json.dumps(fields).encode() if fields else None)
        with urllib.request.urlopen(request, timeout=120) as reply:
            return reply.read()

    def client(self, **options):
        return Client(self._address, **options)

    def say(self, text, voice=None, **data):
        with self.client() as client:
            return client.say(text, voice, **data)

    def stream(self, chunks, voice=None, **data):
        with self.client() as client:
            return client.stream(chunks, voice, **data)

    def describe(self):
        with self.client() as client:
            return client.describe()

    def wait_until_ready(self, voice=None, text="तैयार हैं।", seconds=90):
        """Wait until the voice itself speaks, and not the standby."""

        def speaks():
            start = len(self.log)
            self.say(text, voice)
            ending = self.wait_for_log(r"(Spoke|Failed on) \d+ characters as (.*?):", start)
            if is_ready := ending[1] == "Spoke" and "standby" not in ending[2]:
                return is_ready
            time.sleep(0.3)

        wait_for(speaks, lambda: f"{voice} to be ready:\n{self.log[-3000:]}", seconds)
        return self

    def workers(self, engine=None):
        """The server's child processes, or those that run one engine."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if engine is None or engine in child.cmdline():
                    found.append(child)
        return found

    def stop(self):
        if self.process.poll() is None:
            workers = self.workers()
            self.process.send_signal(signal.SIGTERM)
            try:
                self.process.wait(20)
            finally:
                self.process.kill()
                for worker in workers:
                    with suppress(psutil.Error):
                        worker.kill()
        return self.process.returncode
