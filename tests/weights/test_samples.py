"""Every language and emotion in the real voices. The files go to REPORT_DIR, if that is set."""

import os
from pathlib import Path

import pytest

from tests.support.samples import write_samples
from wyoming_indic_tts.cli.options import settings_from
from wyoming_indic_tts.text.lexicon.languages import LANGUAGES

pytestmark = pytest.mark.timeout(3600)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("engine", ["indic-mio", "omnivoice"])
def test_every_voice_speaks(engine, language, tmp_path):
    folder = Path(os.environ.get("REPORT_DIR", tmp_path)) / engine
    assert write_samples(settings_from([]).data_dir, engine, language, folder) == {}
