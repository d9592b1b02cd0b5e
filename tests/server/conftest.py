import pytest

from tests.support.scripted import ScriptedServer


@pytest.fixture(scope="session")
def long_lived_server(tmp_path_factory):
    limits = {"speech.workers.process.STALLED_SECONDS": 3}
    with ScriptedServer(tmp_path_factory.mktemp("scripted"), limits=limits, SCRIPTED_EVENTS="1") as server:
        yield server
    assert "Traceback" not in server.log.replace("Indic-Mio failed unexpectedly\nTraceback", "")


@pytest.fixture
def server(long_lived_server):
    """One server for many tests, as in a house; each test uses its own texts, since they share a cache."""
    yield long_lived_server.begin_test()
    long_lived_server.open_gate()
    assert long_lived_server.process.poll() is None
