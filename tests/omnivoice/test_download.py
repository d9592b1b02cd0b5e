import logging

from huggingface_hub import constants

from tests.omnivoice.support import Host
from tests.support.hub import serving
from tests.twins import omni
from wyoming_indic_tts.audio.speech_check import sounds_like_speech
from wyoming_indic_tts.engines.omnivoice import sources as omni_sources
from wyoming_indic_tts.models import download


def test_an_empty_folder_is_filled_from_both_repositories_and_stays_on_its_commit(
    omni_twins, tmp_path, monkeypatch, caplog
):
    caplog.set_level(logging.INFO)
    host = Host(tmp_path, local_files_only=False)
    # Twins cannot have the real files' hashes.
    pins = {file.name.rpartition("/")[2]: file.sha256 for file in host.provider.model_files()}
    monkeypatch.setattr(download, "sha256_of", lambda path: pins[path.name])
    with serving(omni_twins / "models") as hub:
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        assert sounds_like_speech(host.say(host.cloned()))
        assert not (tmp_path / omni.BUNDLE / "fp32").exists()
        first, hub.head = hub.head, "c" * 40
        Host(tmp_path, local_files_only=False, omnivoice_precision="fp32").provide(host.cloned())
    assert (tmp_path / omni.BUNDLE / "fp32/llm_decoder.onnx.data").exists()
    assert {path.split("/")[4] for path in hub.downloads()} == {first, omni_sources.PINNED.revision}
    assert "non-commercial" in caplog.text
    assert "Boson" in caplog.text
