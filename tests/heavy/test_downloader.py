from huggingface_hub import constants

from wyoming_indic_tts.models.download import fetch, recorded_revision
from wyoming_indic_tts.models.files import ModelFile, Repository


def test_the_real_hub_is_listed_and_fetched_from(tmp_path, monkeypatch):
    # The library would otherwise copy the file from the cache that other tests fill.
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
    repository = Repository("HuggingFaceTB/SmolLM2-135M-Instruct", None, "Apache-2.0.")
    steps = []
    file = ModelFile(repository, "tokenizer.json", 2_000_000, sidecars=True)
    fetch([file], tmp_path, False, lambda *step: steps.append(step))
    assert steps[-1][1] == file.path(tmp_path).stat().st_size > 1_000_000
    assert len(recorded_revision(repository, tmp_path)) == 40
