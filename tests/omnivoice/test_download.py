import logging
import os
import shutil

import pytest

from tests.models.support import zero
from tests.omnivoice.support import Host
from tests.support import twin_pins
from tests.support.hub import serving
from tests.twins import omni
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.omnivoice import sources
from wyoming_indic_tts.models.files import DamagedFile

TOKENIZER, VOCODER = f"{omni.PINNED}/tokenizer.json", f"{omni.PINNED}/audio_tokenizer/higgs_decoder.onnx"


@pytest.fixture
def hub(omni_twins, tmp_path, monkeypatch):
    published = shutil.copytree(omni_twins, tmp_path / "hub")
    shutil.copy(published / omni.BUNDLE / "tokenizer.json", published / TOKENIZER)
    shutil.copy(published / omni.VOCODER, published / VOCODER)
    twin_pins.apply(twin_pins.pins_of(published / "models"), monkeypatch.setitem)
    with serving(published / "models") as hub:
        hub.use_here(monkeypatch)
        yield hub


def test_an_empty_folder_is_filled_from_the_pinned_copies_first_and_stays_on_its_commit(
    hub, tmp_path, caplog
):
    caplog.set_level(logging.INFO)
    host = Host(tmp_path, local_files_only=False)
    assert sounds_like_speech(host.say(host.cloned()))
    from_bundle = {path.split("/", 5)[5] for path in hub.downloads() if sources.BUNDLE.name in path}
    assert from_bundle == {"int4/llm_decoder.onnx", "int4/llm_decoder.onnx.data"}
    first, hub.head = hub.head, "c" * 40
    Host(tmp_path, local_files_only=False, omnivoice_precision="fp32").provide(host.cloned())
    assert (tmp_path / omni.BUNDLE / "fp32/llm_decoder.onnx.data").exists()
    assert {path.split("/")[4] for path in hub.downloads()} == {first, sources.PINNED.revision}
    assert "non-commercial" in caplog.text
    assert "Boson" in caplog.text


@pytest.mark.parametrize("name", [f"{omni.BUNDLE}/int4/llm_decoder.onnx.data", VOCODER])
def test_zeros_in_a_graph_are_not_spoken_and_the_voice_is_kept(hub, tmp_path, name):
    host = Host(tmp_path, local_files_only=False)
    before = host.say(host.cloned())
    zero(tmp_path / name, keep_date=True)
    with pytest.raises(DamagedFile):
        host.provider.load()
    assert (host.say(host.cloned()) == before).all()


def test_a_truncated_graph_from_an_earlier_release_is_fetched_again(hub, omni_twins, tmp_path):
    host = Host(shutil.copytree(omni_twins, tmp_path / "data"), local_files_only=False)
    os.truncate(host.folder / omni.BUNDLE / "int4/llm_decoder.onnx", 999)
    assert sounds_like_speech(host.say(host.cloned()))
    assert all("int4/llm_decoder" in path for path in hub.downloads())
