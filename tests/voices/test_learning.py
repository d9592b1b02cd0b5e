"""What Indic-Mio has learnt of a household's voice stays usable. A file of the right form stands in for it."""

import shutil

import numpy as np

from tests.support.paths import ROOT
from tests.voices.recordings import recording
from wyoming_indic_tts.engines.indic_mio.speakers import packed_embedding
from wyoming_indic_tts.engines.indic_mio.tokens import SPEAKER_SIZE
from wyoming_indic_tts.models.requirements import unmet
from wyoming_indic_tts.voices.library import Adjustment


def needs(catalog, voice):
    return catalog.providers["indic-mio"].speaker_requirements(voice.speaker, voice.language)


def learn(catalog, voice_id):
    (embedding,) = needs(catalog, catalog.find(voice_id))
    embedding.path.parent.mkdir(parents=True)
    embedding.path.write_bytes(packed_embedding(np.ones(SPEAKER_SIZE, np.float32)))


def is_learnt(catalog, voice_id):
    return not unmet(needs(catalog, catalog.find(voice_id)))


def test_a_new_pace_needs_no_learning_and_a_new_recording_does(catalog):
    catalog.library.add_recorded("Asha", "hi", recording(), rate=0.8)
    learn(catalog, "hi-mio-asha")
    catalog.library.change("Asha", Adjustment(rate=1.2))
    assert is_learnt(catalog, "hi-mio-asha") and catalog.find("hi-mio-asha").speaker.rate == 1.2
    catalog.library.add_recorded("Asha", "hi", recording("hi+f3"))
    assert not is_learnt(catalog, "hi-mio-asha")


def test_what_the_first_release_learnt_is_used_at_any_pace(catalog):
    shutil.copytree(ROOT / "tests/prepared/released/voices", catalog.library.folder)
    assert is_learnt(catalog, "hi-mio-dadi")
    catalog.library.change("dadi", Adjustment(rate=1.3))
    assert is_learnt(catalog, "hi-mio-dadi")


def test_a_designed_voice_that_was_learnt_speaks_with_omnivoice_off(catalog_with):
    before = catalog_with()
    for name in ("Nani", "Dada"):
        before.library.add_designed(name, "hi", "elderly")
    learn(before, "hi-mio-nani")
    catalog = catalog_with(engines=("indic-mio",))
    assert is_learnt(catalog, "ta-mio-nani") and catalog.find("ta-mio-nani") in catalog.voices()
    # Setting the other one up would download the engine that was turned off.
    assert [voice.id for voice in catalog.own_voices()] == ["hi-mio-nani"]
    assert "--engine omnivoice" in catalog.find("hi-mio-dada", even_if_off=True).off_reason
