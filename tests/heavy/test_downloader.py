import json

import pytest

from tests.models.support import Stopped, download, meet, stop_at
from wyoming_indic_tts.models.files import ModelFile, Repository
from wyoming_indic_tts.models.hub import recorded_revision


def test_the_real_hub_is_listed_and_a_download_from_it_is_resumed(tmp_path):
    repository = Repository("HuggingFaceTB/SmolLM2-135M-Instruct", None, "Apache-2.0.")
    file = ModelFile(repository, "tokenizer.json", 2_000_000, sidecars=True)
    with pytest.raises(Stopped):
        meet(download(tmp_path, file), stop_at(0.5))
    steps = []
    meet(download(tmp_path, file), lambda *step: steps.append(step))
    assert next(done for task, done, _ in steps if task.startswith("Downloading")) > 1_000_000
    assert json.loads(file.path(tmp_path / "models").read_bytes())["model"]
    assert len(recorded_revision(repository, tmp_path / "models")) == 40
