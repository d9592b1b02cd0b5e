"""Twins cannot have the real files' hashes, so a test that downloads them pins them by their own."""

import json
import os
import shutil

from wyoming_indic_tts.engines.indic_mio import sources as mio
from wyoming_indic_tts.engines.omnivoice import sources as omni
from wyoming_indic_tts.files import sha256_of

VARIABLE = "TWIN_PINS"


def _pinned_files():
    parts = (omni.TOKENIZER, omni.VOCODER, omni.EMBEDDINGS, omni.HEADS)
    files = [*mio.BACKEND_FILES["onnx"], *(file for part in parts for file in part.copies[0])]
    return {f"{file.repository.name}/{file.name}": file for file in files if file.sha256}


def pins_of(models_dir):
    paths = {name: models_dir / name for name in _pinned_files() if (models_dir / name).exists()}
    return {name: {"size": path.stat().st_size, "sha256": sha256_of(path)} for name, path in paths.items()}


def apply(pins, assign=dict.__setitem__):
    """`assign` is `monkeypatch.setitem` within a test's own process."""
    for name, pin in pins.items():
        for field, value in pin.items():
            assign(vars(_pinned_files()[name]), field, value)


def site_for(models_dir, folder):
    """Variables under which a command and its workers take these twins for the published files."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(__file__, folder / "sitecustomize.py")
    return {"PYTHONPATH": str(folder), VARIABLE: json.dumps(pins_of(models_dir))}


if __name__ == "sitecustomize":
    apply(json.loads(os.environ[VARIABLE]))
