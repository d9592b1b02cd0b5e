"""No reply from a mirror or a proxy is installed unproved, or costs what was already received."""

import json
import socket
import socketserver
import sys
import threading
from contextlib import suppress

import huggingface_hub
import pytest

from tests.models.support import CONTENT, GRAPH, PINNED, WEIGHTS, Stopped, download, meet, stop_at
from wyoming_indic_tts.engines.indic_mio import sources as mio
from wyoming_indic_tts.engines.omnivoice import sources as omni
from wyoming_indic_tts.errors import ModelError
from wyoming_indic_tts.files import sha256_of
from wyoming_indic_tts.models import download as download_module
from wyoming_indic_tts.models import transfer
from wyoming_indic_tts.models.files import DamagedFile, ModelFile, damaged
from wyoming_indic_tts.models.requirements import verified

PAGE = b"<html><head><title>Sign in</title></head><body>Error: please sign in first.</body></html>"
# A proxy need not say what it sends.
BAD_REPLIES = [(200, {"Content-Type": "text/html"}, PAGE), (200, {}, PAGE), (200, {}, b"")]
CONFIG = ModelFile(PINNED, "config.json", 2_000)
SETTINGS = json.dumps({f"setting {number}": number for number in range(100)}).encode()
UNPINNED_KINDS = [mio.REFERENCE_ENCODER, mio.LM_CONFIG, mio.CODEC_CONFIG, mio.SAMPLES["mio-male"]]


@pytest.fixture
def mirror(hub):
    """It gives no hashes, as the hub does not for small files."""
    (hub.folder / "owner/pinned/config.json").write_bytes(SETTINGS)
    hub.tells_hashes = False
    return hub


@pytest.mark.parametrize("file", UNPINNED_KINDS, ids=lambda file: file.name)
def test_a_page_is_not_installed_as_a_model_and_the_real_file_then_is(mirror, tiny_twins, tmp_path, file):
    mirror.folder = tiny_twins / "models"
    for reply in BAD_REPLIES:
        mirror.answers = [reply]
        with pytest.raises(ModelError, match="something else came in its place"):
            meet(download(tmp_path, file))
        assert not file.is_present(tmp_path / "models")
    meet(download(tmp_path, file))
    assert file.path(tmp_path / "models").read_bytes() == file.path(mirror.folder).read_bytes()


@pytest.mark.parametrize("bad", [0, 1], ids=["sidecar", "graph"])
def test_a_graph_is_proved_together_with_its_weights(mirror, tiny_twins, tmp_path, bad):
    mirror.folder = tiny_twins / "models"
    (file,) = omni.BACKBONES["int4"].copies[0]
    mirror.answers = [None] * bad + [(200, {}, PAGE)]
    with pytest.raises(ModelError, match="something else came"):
        meet(download(tmp_path, file))
    meet(download(tmp_path, file))
    parts = [[part.read_bytes() for part in file.parts(at)] for at in (tmp_path / "models", mirror.folder)]
    assert len(parts[0]) == 2 and parts[0] == parts[1]


@pytest.mark.parametrize("reply", [*BAD_REPLIES, (206, {"Content-Range": f"bytes 0-88/{len(PAGE)}"}, PAGE)])
def test_a_bad_reply_costs_no_byte_of_a_partial_download(hub, tmp_path, reply):
    hub.breaks_every = 100_000
    with pytest.raises(Stopped):
        meet(download(tmp_path, WEIGHTS), stop_at(0.9))
    hub.answers = [reply]
    with pytest.raises(ModelError):
        meet(download(tmp_path, WEIGHTS))
    meet(download(tmp_path, WEIGHTS))
    assert WEIGHTS.path(tmp_path / "models").read_bytes() == CONTENT and hub.sent <= len(CONTENT)


@pytest.mark.parametrize("length", [len(PAGE), len(SETTINGS)], ids=["whole", "broken off"])
def test_a_page_is_never_spliced_into_a_configuration(mirror, tmp_path, length):
    mirror.answers = [(200, {"Content-Length": length}, PAGE), *[(403,)] * (length == len(PAGE))]
    for _ in range(3):
        with suppress(ModelError):
            meet(download(tmp_path, CONFIG, WEIGHTS))
    assert CONFIG.path(tmp_path / "models").read_bytes() == SETTINGS


@pytest.mark.parametrize("file", [WEIGHTS, CONFIG], ids=["pinned", "unpinned"])
@pytest.mark.parametrize("headers", [{}, {"Content-Length": 50_000_000}], ids=["endless", "announced"])
def test_a_transfer_is_stopped_once_it_passes_the_known_size(mirror, tmp_path, file, headers):
    mirror.answers, held = [(200, headers, (bytes(50_000) for _ in range(1000)))], [0]
    with pytest.raises(ModelError):
        meet(download(tmp_path, file), lambda task, done, total: held.append(done))
    assert max(held) <= (2 * len(CONTENT) if file.sha256 else 9_000_000)
    assert meet(download(tmp_path, file)).is_ready()


def test_a_page_that_the_last_release_installed_is_found_and_replaced(mirror, tmp_path):
    config, path = meet(download(tmp_path, CONFIG)), CONFIG.path(tmp_path / "models")
    note = tmp_path / "built/checked/owner/pinned/config.json.json"
    for content, state in ((SETTINGS, "ready"), (PAGE, "damaged")):
        path.write_bytes(content)
        entry = {"size": len(content), "modified": path.stat().st_mtime_ns, "sha256": sha256_of(path)}
        note.write_text(json.dumps({"version": 2, "fetched": True, "products": {CONFIG.name: entry}}))
        config.verify()
        assert config.state() == state
    meet(config)
    assert path.read_bytes() == SETTINGS


def test_an_error_in_json_is_replaced_when_it_fails_to_load_but_not_in_a_loop(mirror, tmp_path, monkeypatch):
    mirror.answers = [(200, {}, b'{"error": "quota"}')] * 2
    config, path = meet(download(tmp_path, CONFIG)), CONFIG.path(tmp_path / "models")

    def fail_to_load():
        with pytest.raises(DamagedFile), verified([config]):
            raise damaged(path, "it has no model_type")
        meet(config)

    for _ in range(3):
        fail_to_load()
    assert len(mirror.downloads()) == 2
    monkeypatch.setattr(download_module, "REFETCH_SECONDS", 0)
    fail_to_load()
    assert path.read_bytes() == SETTINGS


def test_a_users_file_beside_a_graph_is_neither_taken_for_damage_nor_deleted(hub, tmp_path):
    graph, path = meet(download(tmp_path, GRAPH)), GRAPH.path(tmp_path / "models")
    (mine := path.with_name("graph.onnx.bak")).write_text("mine")
    graph.verify()
    assert graph.is_ready()
    path.unlink()
    assert meet(graph).is_ready() and mine.exists()


def test_a_deleted_or_gated_repository_is_named_as_such(hub, tmp_path):
    hub.answers = [(401,)]
    with pytest.raises(ModelError, match=r"deleted, or needs a login.*HF_TOKEN"):
        meet(download(tmp_path, WEIGHTS))


def test_the_hubs_own_rate_limit_header_is_obeyed_once_nothing_remains(hub, tmp_path, monkeypatch):
    slept = []
    monkeypatch.setattr(transfer.time, "sleep", slept.append)
    hub.answers = [
        (503, {"RateLimit": '"resolvers";r=99;t=50'}),
        (429, {"RateLimit": '"resolvers";r=0;t=17'}),
    ]
    meet(download(tmp_path, WEIGHTS))
    assert slept == [0.01, 17]


class Socks(socketserver.StreamRequestHandler):
    """SOCKS 5 without a password, which leads only to the test's hub."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        self.rfile.read(10)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        self.server.connections += 1
        with socket.create_connection(self.server.hub.server_address) as hub:
            hub.sendall(b"".join(iter(self.rfile.readline, b"\r\n")) + b"\r\n")
            self.wfile.writelines(iter(lambda: hub.recv(65_536), b""))


@pytest.fixture
def socks(hub, monkeypatch):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as proxy:
        proxy.hub, proxy.connections = hub, 0
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        huggingface_hub.close_session()
        yield proxy
        huggingface_hub.close_session()
        proxy.shutdown()


def test_a_socks_proxy_carries_the_download(socks, tmp_path):
    assert meet(download(tmp_path, WEIGHTS)).is_ready() and socks.connections


@pytest.mark.parametrize("fault", ["no socksio", "unknown scheme"])
def test_a_proxy_that_cannot_be_used_is_named(socks, tmp_path, monkeypatch, fault):
    if fault == "no socksio":
        monkeypatch.setitem(sys.modules, "socksio", None)
    else:
        monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{socks.server_address[1]}")
    with pytest.raises(ModelError, match="The proxy that ALL_PROXY"):
        meet(download(tmp_path, WEIGHTS))
