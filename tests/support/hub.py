"""A stand-in for the model hub on loopback, serving a folder laid out as `models/` is, as badly as asked."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from huggingface_hub import constants

from wyoming_indic_tts.files import sha256_of

CHUNK = 65_536


class Hub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.head = "a" * 40
        self.lost_commits = set()
        self.refuses = False
        self.answers = []  # None, or a status, its headers and a body, for each of the next requests for a file
        self.breaks_every = None  # bytes
        self.knows_ranges = True
        self.corrupts = False
        self.tells_hashes = True
        self.requests = []
        self.sent = 0  # bytes of files
        self.flowing = threading.Event()  # while it is clear, files stall
        self.flowing.set()
        self.stalls_at = None  # `sent` at which `flowing` is cleared

    def downloads(self):
        return [path for method, path in self.requests if method == "GET" and "/resolve/" in path]

    def use_here(self, monkeypatch):
        """Point this process at it. Another process needs only HF_ENDPOINT."""
        monkeypatch.setenv("HF_ENDPOINT", self.url)
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@cache
def _hash(path, _modified):
    return sha256_of(path)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, parts = self.server, unquote(self.path.partition("?")[0]).strip("/").split("/")
        hub.requests.append((self.command, self.path))
        with suppress(OSError):
            if hub.refuses:
                self._answer(403)
            elif parts[:2] == ["api", "models"]:
                self._list("/".join(parts[2:4]), parts[5] if len(parts) > 5 else hub.head)
            elif parts[0] == "storage":
                self._send(hub.folder.joinpath(*parts[1:]))
            elif hub.answers and (answer := hub.answers.pop(0)):
                self._answer(*answer)
            else:
                self._redirect([*parts[:2], *parts[4:]], parts[3])

    def _answer(self, status, headers=None, body=b""):
        """A body may be an iterator of chunks."""
        self.send_response(status)
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        for name, value in (length | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.writelines([body] if isinstance(body, bytes) else body)

    def _list(self, repository, revision):
        folder = self.server.folder / repository
        names = [{"rfilename": str(path.relative_to(folder))} for path in folder.rglob("*") if path.is_file()]
        body = json.dumps({"id": repository, "sha": revision, "siblings": names}).encode()
        self._answer(404 if revision in self.server.lost_commits else 200, body=body)

    def _redirect(self, parts, revision):
        path = self.server.folder.joinpath(*parts)
        if not path.is_file() or revision in self.server.lost_commits:
            return self._answer(404)
        told = {
            "X-Linked-ETag": f'"{_hash(path, path.stat().st_mtime_ns)}"',
            "X-Linked-Size": path.stat().st_size,
        }
        location = {"Location": "/".join(["/storage", *parts])}
        return self._answer(302, location | (told if self.server.tells_hashes else {}))

    def _send(self, path):
        hub, size = self.server, path.stat().st_size
        asked = hub.knows_ranges and re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start = int(asked[1]) if asked else 0
        if asked and start >= size:
            self._answer(416, {"Content-Range": f"bytes */{size}"})
            return
        span = {"Content-Range": f"bytes {start}-{size - 1}/{size}"} if asked else {}
        self._answer(206 if asked else 200, span | {"Content-Length": size - start})
        left = min(size - start, hub.breaks_every or size)
        with path.open("rb") as file:
            file.seek(start)
            while chunk := file.read(min(CHUNK, left)):
                if hub.stalls_at is not None and hub.sent >= hub.stalls_at:
                    hub.stalls_at = None
                    hub.flowing.clear()
                hub.flowing.wait()
                self.wfile.write(bytes(len(chunk)) if hub.corrupts else chunk)
                hub.sent += len(chunk)
                left -= len(chunk)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with Hub(folder) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.flowing.set()
            hub.shutdown()
