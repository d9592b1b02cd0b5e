from dataclasses import replace

import pytest

from wyoming_indic_tts.engines import provider_for
from wyoming_indic_tts.engines.piper import provider as piper
from wyoming_indic_tts.settings import Settings
from wyoming_indic_tts.voices.catalog import Catalog
from wyoming_indic_tts.voices.library import Library


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "voices")


@pytest.fixture
def catalog_with(tmp_path, monkeypatch):
    """Piper counts as installed only where a test says so, whatever this machine has."""

    def make(has_piper=False, **options):
        monkeypatch.setattr(piper, "find_spec", lambda name: has_piper or None)
        settings = replace(Settings(data_dir=tmp_path), **options)
        return Catalog(settings, {name: provider_for(name, settings) for name in settings.engines})

    return make


@pytest.fixture
def catalog(catalog_with):
    return catalog_with()
