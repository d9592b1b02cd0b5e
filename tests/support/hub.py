"""A stand-in for the model hub on loopback, serving a folder laid out as `models/` is."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Hub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.head = "a" * 40
        self.refuses = False
        self.requests = []
        self.flowing = threading.Event()  # while it is clear, a file stalls after its headers
        self.flowing.set()

    def downloads(self):
        return [path for method, path in self.requests if method == "GET" and "/resolve/" in path]


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        hub, parts = self.server, self.path.partition("?")[0].strip("/").split("/")
        hub.requests.append((self.command, self.path))
        if parts[:2] == ["api", "models"]:
            folder, revision = hub.folder.joinpath(*parts[2:4]), parts[5] if len(parts) > 5 else hub.head
            names = [{"rfilename": str(p.relative_to(folder))} for p in folder.rglob("*") if p.is_file()]
            body = json.dumps({"id": "/".join(parts[2:4]), "sha": revision, "siblings": names}).encode()
        else:
            path, revision = hub.folder.joinpath(*parts[:2], *parts[4:]), "".join(parts[3:4])
            body = path.read_bytes() if path.is_file() else None
        self.send_response(403 if hub.refuses else 404 if body is None else 200)
        body = b"" if hub.refuses or body is None else body
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        if "/resolve/" in self.path:
            self.server.flowing.wait()
        with suppress(OSError):
            self.wfile.write(body)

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
