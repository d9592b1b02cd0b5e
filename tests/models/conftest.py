import pytest

from tests.models.support import SERVED
from tests.support.hub import serving
from wyoming_indic_tts.models import transfer


@pytest.fixture
def hub(tmp_path, monkeypatch):
    for name, content in SERVED.items():
        (tmp_path / "hub" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "hub" / name).write_bytes(content)
    monkeypatch.setattr(transfer, "FIRST_PAUSE_SECONDS", 0.01)
    with serving(tmp_path / "hub") as hub:
        hub.use_here(monkeypatch)
        yield hub
